"""Sphinx settings. The build reads nothing from the network."""

import sys
from pathlib import Path

from sphinx_gallery.sorting import ExplicitOrder

from sklearn_synth import __version__

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE / "_ext"))

project = "sklearn_synth"
copyright = "the sklearn_synth developers"
version = release = __version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
    "external_links",
    "mathml",
]
templates_path = ["_templates"]
exclude_patterns = ["_build", "_templates"]
default_role = "literal"
nitpicky = True
smartquotes = False  # docstrings quote Python strings
toc_object_entries_show_parents = "hide"

autodoc_typehints = "none"
numpydoc_show_class_members = False
# Examples get these classes without naming them, so their pages also list the examples
# of whatever makes them.
autosummary_context = {
    "makers": {
        "Audit": ["audit"],
        "Comparison": ["compare_models"],
        "Curve": ["robustness_curve", "difficulty_curve"],
        "Dataset": ["Recipe", "load_dataset"],
        "Pipeline": ["make_pipeline"],
        "RegressionTruth": ["make_curve", "make_friedman1", "make_time_series"],
        "Study": ["run_study"],
    }
}

SECTIONS = ["teach", "research", "ship"]
# The order within each section; examples that are not listed follow by name.
ORDER = """
    catalogue bayes_error noise_level clusters model_comparison radius_feature
    calibration feature_roles mixed_table multiple_outputs margin kernels epsilon_tube
    known_slope curves heteroscedastic friedman corruptor_tour contaminated_responses
    series_components forecast_horizon noisy_shapes displaced_shapes manifolds
    damaged_truth imputers label_noise wrong_labels sample_size interval_coverage
    trees_and_networks importances
    audit twin drift
""".split()  # noqa: SIM905
OPENING_EXAMPLES = [f"plot_{name}.py" for name in ORDER]
EXAMPLES = sorted(path.name for path in HERE.parent.glob("examples/**/*.py"))
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "subsection_order": [f"../examples/{section}" for section in SECTIONS],
    "within_subsection_order": ExplicitOrder(OPENING_EXAMPLES + EXAMPLES),
    "backreferences_dir": "generated/backreferences",
    "doc_module": ("sklearn_synth",),
    "reference_url": {"sklearn_synth": None},
    "ignore_repr_types": r"matplotlib\.",
    "remove_config_comments": True,
    "image_srcset": ["2x"],
    "thumbnail_size": (560, 392),
    "download_all_examples": False,
    "write_computation_times": False,
}

html_theme = "pydata_sphinx_theme"
html_title = project
html_math_renderer = "mathml"
html_static_path = ["_static"]
html_css_files = ["custom.css"]
html_show_sourcelink = False
html_sidebars = {
    page: [] for page in ("index", "benchmarks", "contributing", "changelog")
}
html_theme_options = {
    "header_links_before_dropdown": 6,
    "navbar_align": "left",
    "show_toc_level": 2,
    "secondary_sidebar_items": {"**": ["page-toc"], "index": []},
}


def remove_saved_picture(app, exception):
    """The quick start saves its figure where it runs: here, among the sources."""
    (HERE.parent / "examples/quick_start.png").unlink(missing_ok=True)


def setup(app):
    app.connect("build-finished", remove_saved_picture)
