"""Writes a table of hits as hits.root and hits.parquet, as an experiment's own tools might."""

import sys

import awkward as ak
import numpy as np
import pandas as pd
import uproot

columns = dict(np.load(sys.argv[1]))
pd.DataFrame(columns).set_index("event").to_parquet("hits.parquet")

events, counts = np.unique(columns.pop("event"), return_counts=True)
events, counts = np.append(events, 1000), np.append(counts, 0)  # one more event, without hits
with uproot.recreate("hits.root") as file:
    hits = ak.unflatten(ak.zip(columns), counts)
    file.mktree("Events", {"event": events.dtype, "hit": hits.type.content})
    file["Events"].extend({"event": events, "hit": hits})
