"""The peers of bench/ratings.py. Runs as a script, so that they may live in another environment.

python bench/ratings_peers.py SPLIT.npz NAME prints the peer's RMSE and seconds as JSON.
"""

import json
import sys
import time
from functools import partial

import numpy as np


def cmfrec(settings, rows, columns, values, asked_rows, asked_columns):
    import cmfrec
    import pandas as pd

    yield
    frame = pd.DataFrame({"UserId": rows, "ItemId": columns, "Rating": values})
    yield cmfrec.CMF(**settings, nthreads=1, verbose=False).fit(frame).predict(asked_rows, asked_columns)


def myfm(rank, rows, columns, values, asked_rows, asked_columns):
    import myfm
    from sklearn.preprocessing import OneHotEncoder

    yield
    encoder = OneHotEncoder()
    known = encoder.fit_transform(np.column_stack([rows, columns]))
    groups = [len(labels) for labels in encoder.categories_]
    model = myfm.MyFMRegressor(rank, random_seed=0).fit(known, values, n_iter=200, group_shapes=groups)
    yield model.predict(encoder.transform(np.column_stack([asked_rows, asked_columns])))


def surprise(rows, columns, values, asked_rows, asked_columns):
    import pandas as pd
    import surprise

    yield
    frame = pd.DataFrame({"row": rows, "column": columns, "value": values})
    known = surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=(values.min(), values.max())))
    model = surprise.SVD(random_state=0).fit(known.build_full_trainset())
    yield np.array([model.predict(*pair).est for pair in zip(asked_rows.tolist(), asked_columns.tolist(), strict=True)])


# Each is a generator that pauses after its imports, which are not timed.
_TUNED = {"k": 50, "lambda_": 0.08, "scale_lam": True, "niter": 15}
PEERS = {
    "Surprise SVD": surprise,
    "cmfrec defaults": partial(cmfrec, {}),
    "cmfrec k=20": partial(cmfrec, {"k": 20, "niter": 10}),
    "cmfrec k=50": partial(cmfrec, _TUNED),
    "cmfrec implicit": partial(cmfrec, _TUNED | {"lambda_": 0.12, "add_implicit_features": True}),
    "myFM rank 10": partial(myfm, 10),
    "myFM rank 32": partial(myfm, 32),
}

if __name__ == "__main__":
    split = dict(np.load(sys.argv[1]))
    truth = split.pop("truth")
    run = PEERS[sys.argv[2]](**split)
    next(run)
    start = time.process_time()
    found = next(run)
    seconds = time.process_time() - start
    misses = found.clip(split["values"].min(), split["values"].max()) - truth
    print(json.dumps({"rmse": float(np.sqrt(np.mean(misses**2))), "seconds": seconds}))
