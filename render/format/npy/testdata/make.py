"""Writes the archives that the tests read. Every numeric array in them counts up from 1."""
import numpy as np

count = np.arange(1, 7).reshape(2, 3)
arrays = {}
for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 f16 c8 c16".split():
    values = count * (1 + 1j) if code[0] == "c" else count
    for name, order in ("little", "<"), ("big", ">"):
        arrays[f"{code}_{name}_C"] = values.astype(order + code)
        arrays[f"{code}_{name}_F"] = np.asfortranarray(values.astype(order + code))
record = np.zeros(2, np.dtype([("flag", "u1"), ("p", ">f4", (3,)), ("in", [("t", "f8")])], align=True))
record["flag"], record["p"], record["in"]["t"] = [1, 2], count, [1, 2]
arrays["record"] = record
arrays["time"] = count.astype("m8[ns]")
arrays["text"] = np.array(["\1\2\3", "\4\5\6"])
arrays["yes"] = np.array(True)
np.savez_compressed("types.npz", **arrays)
np.savez("pickle.npz", things=np.array([{}], dtype=object))
