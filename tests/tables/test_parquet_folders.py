import numpy as np
import pandas as pd
import pytest

from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

TABLE = pd.DataFrame(np.random.default_rng(0).standard_normal((12, 3)), columns=["y", "a", "b"])


def read(folder, **more):
    dataset = read_dataset(folder, Outcome("y"), Options(), **more)
    features = dataset.features
    values = features.table.matrix.array[:, [*features.columns, *dataset.keep]]
    return np.column_stack([dataset.response.values, values]), features.table.row_labels


def test_partition_keys_are_metadata_and_the_index_stays_with_its_rows(tmp_path):
    table = TABLE.assign(batch=[7, 3, 5] * 4).add_prefix("s", axis=0)
    table.to_parquet(tmp_path, partition_cols=["batch"])
    (tmp_path / "_SUCCESS").touch()
    values, ids = read(tmp_path)
    np.testing.assert_array_equal(values, table.loc[ids, ["y", "a", "b"]])
    np.testing.assert_array_equal(read(tmp_path, keep=["batch"])[0], table.loc[ids])


def test_parts_that_number_their_own_rows_and_differ_in_type(tmp_path):
    table = TABLE.assign(a=[*range(6), *TABLE["a"][6:]])
    table[:6].astype({"a": int}).to_parquet(tmp_path / "part.0.parquet", index=True)
    table[6:].reset_index(drop=True).to_parquet(tmp_path / "part.1.parquet", index=True)
    np.testing.assert_array_equal(read(tmp_path)[0], table)


def test_parts_that_do_not_belong_together_are_named(tmp_path):
    with pytest.raises(InputError, match="neither"):
        read(tmp_path)
    TABLE.to_parquet(tmp_path / "0.parquet")
    TABLE.assign(c=1).to_parquet(tmp_path / "1.parquet")
    with pytest.raises(InputError, match=r"1\.parquet do not have the same columns: 'c'"):
        read(tmp_path)
    (tmp_path / "1.parquet").write_bytes((tmp_path / "0.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match=r"1\.parquet.*magic bytes"):
        read(tmp_path)
