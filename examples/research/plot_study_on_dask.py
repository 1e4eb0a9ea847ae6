"""
=====================================
Does a cluster give the same results?
=====================================

Studies hand their fits to joblib. ``n_jobs`` spreads them over the cores of one
machine, and joblib's Dask backend spreads them over a cluster, with no change to the
call. Every fit has its own seed, so it should not matter where or when it runs.

This example needs the ``distributed`` package, which the ``dask`` extra installs.
"""

# %%
# The study
# ---------
# How do three models cope with useless columns? The tree and the forest are unseeded;
# the study seeds them from its own ``random_state``.
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import DistractorFeatures, make_moons, robustness_curve

X, y = make_moons(500, noise=0.25, random_state=0)
models = {
    "forest": RandomForestClassifier(20),
    "tree": DecisionTreeClassifier(),
    "5 neighbours": KNeighborsClassifier(),
}


def study():
    return robustness_curve(
        models,
        X,
        y,
        corruptor=DistractorFeatures(),
        param_range=[0, 10, 20, 30],
        apply_to="both",
        n_repeats=1,
        random_state=0,
    )


# %%
# On a cluster
# ------------
# A small ``LocalCluster`` stands in for a real one. It listens on the loopback address
# alone, and closes at the end of the block. For a real cluster, leave it out and give
# ``Client`` the scheduler's address; the workers need the same packages as the client.
#
# The workers here are threads, so that the code runs in any script or notebook. For
# speed use ``processes=True``, and in a script put the work under
# ``if __name__ == "__main__":``.
from distributed import Client, LocalCluster
from joblib import parallel_config

with (
    LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard the scheduler still serves HTTP, by default on port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster,
    Client(cluster) as client,
    parallel_config(backend="dask"),
):
    on_cluster = study()
    n_tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)

print(f"Fits: {len(on_cluster.scores)}")
print(f"Workers that ran tasks: {sum(count > 0 for count in n_tasks.values())}")

# %%
# And without one
# ---------------
# The same call outside the block runs one fit after another. Only the times differ.
import matplotlib.pyplot as plt

serial = study()
scores = [curve.scores.drop(columns="fit_time") for curve in (on_cluster, serial)]
print("Identical scores:", scores[0].equals(scores[1]))
print(on_cluster)

on_cluster.plot()
plt.show()

# %%
# The neighbours suffer most, since every useless column counts in their distances as
# much as a real one. Trees choose their columns, and lose far less.
#
# A study this small gains nothing from a cluster, which pays off when a fit takes
# seconds or more. The data is sent once and held by the scheduler, so it must fit in
# the memory of the scheduler and of each worker.
