"""Link to other libraries' manuals without downloading their inventories.

Their reference pages have regular addresses. A name must exist in the installed
library, so a misspelt one still fails the build.
"""

import pkgutil

from docutils import nodes

SKLEARN = "https://scikit-learn.org/stable"
OBJECT_PAGES = {
    "joblib": "https://joblib.readthedocs.io/en/stable/generated",
    "matplotlib": "https://matplotlib.org/stable/api/_as_gen",
    "numpy": "https://numpy.org/doc/stable/reference/generated",
    "pandas": "https://pandas.pydata.org/docs/reference/api",
    "scipy": "https://docs.scipy.org/doc/scipy/reference/generated",
    "sklearn": f"{SKLEARN}/modules/generated",
    "torch": "https://docs.pytorch.org/docs/stable/generated",
}
# What the docstrings that we inherit from scikit-learn refer to.
INHERITED = {
    "accuracy_score": "modules/model_evaluation.html#accuracy-score",
    "df_output_transform": "modules/df_output_transform.html",
    "metadata_routing": "metadata_routing.html",
    "r2_score": "modules/model_evaluation.html#r2-score",
    "sphx_glr_auto_examples_miscellaneous_plot_set_output.py": (
        "auto_examples/miscellaneous/plot_set_output.html"
    ),
}


def object_address(name, role):
    library = name.partition(".")[0]
    if library not in OBJECT_PAGES:
        return None
    try:
        pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return None
    if library == "sklearn" and role == "mod":
        return f"{SKLEARN}/api/{name}.html"
    if library == "sklearn" and role in ("meth", "attr"):
        return f"{OBJECT_PAGES[library]}/{name.rpartition('.')[0]}.html#{name}"
    return f"{OBJECT_PAGES[library]}/{name}.html"


def resolve(app, env, node, content):
    target, role = node["reftarget"], node["reftype"]
    if target in INHERITED:
        address = f"{SKLEARN}/{INHERITED[target]}"
        if not node["refexplicit"]:
            content = nodes.Text("scikit-learn's manual")
    elif role == "term":
        address = f"{SKLEARN}/glossary.html#term-{target.replace(' ', '-')}"
    else:
        address = object_address(target, role)
    return address and nodes.reference("", "", content, refuri=address, internal=False)


def setup(app):
    app.connect("missing-reference", resolve)
    return {"parallel_read_safe": True}
