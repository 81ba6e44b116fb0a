"""Exchanges files with NumPy, safetensors and Pillow, for exchange_test.cpp.

exchange.py write FOLDER  saves their files, and lists in cases.txt what Lathe must read from each: a line holds the
                          address, the type and shape, and the elements' bytes in hexadecimal.
exchange.py check FOLDER  loads what Lathe has written of those tensors into FOLDER/ours, and compares.
"""

import itertools
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors.numpy
from PIL import Image

TYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 g c8 c16 G".split()
SHAPES = [(), (0,), (3, 0, 2), (1,), (5,), (3, 4), (2, 3, 1, 4)]
FLOAT8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"]
random = np.random.default_rng(1)


def sample(dtype, shape):
    """Any bit pattern, so NaNs, infinities and the extremes of integers too."""
    dtype = np.dtype(dtype)
    if dtype.char in "?gG":
        values = np.longdouble(random.normal(size=shape)) / 3
        return np.asarray({"?": values > 0, "g": values, "G": values + 2j * values}[dtype.char], dtype)
    return np.frombuffer(random.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)


def as_read(array):
    """The mapping that docs/tensor-files.md states."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if array.dtype.name in FLOAT8:
        array = array.astype("f4")
        return np.where(np.isnan(array), np.copysign(np.float32("nan"), 1), array)
    return array.astype({"?": "u1", "g": "f8"}.get(array.dtype.char, array.dtype.newbyteorder("=")))


def arrays_of_numpy(folder):
    arrays = {}
    for index, (code, order, layout, shape) in enumerate(itertools.product(TYPES, "<>", "CF", SHAPES)):
        array = sample(code, shape).astype(np.dtype(code).newbyteorder(order), order=layout)
        arrays[f"a{index}"] = array
        with open(folder / f"a{index}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(1 + index % 3, 0))
        yield f"a{index}.npy", array
    for name, save in ("stored.npz", np.savez), ("deflated.npz", np.savez_compressed):
        save(folder / name, **arrays)
        yield from ((f"{name}:{key}", array) for key, array in arrays.items())


def arrays_of_safetensors(folder):
    codes = [code for code in TYPES if code not in ("g", "c16", "G")] + [ml_dtypes.bfloat16]
    arrays = {f"layer/{i}.wéight": sample(*case) for i, case in enumerate(itertools.product(codes, SHAPES))}
    arrays |= {name: np.arange(256, dtype="u1").view(getattr(ml_dtypes, name)) for name in FLOAT8}
    safetensors.numpy.save_file(arrays, folder / "all.safetensors", metadata={"format": "np"})
    yield from ((f"all.safetensors:{key}", array) for key, array in arrays.items())


def tables_of_numpy(folder):
    array = random.normal(size=(4, 3)) * 10.0 ** random.integers(-300, 300, size=(4, 3))
    array[1] = np.nan, np.inf, -np.inf
    for name, delimiter in ("t.csv", ","), ("t.tsv", "\t"), ("t.txt", " "):
        np.savetxt(folder / name, array, delimiter=delimiter, header=delimiter.join("xyz"))
        yield name, array
    array.astype(">f8").T.tofile(folder / "t.raw")
    yield "t.raw:u64[3,4]", array.astype(">f8").T.view("<u8")


def images_of_pillow(folder):
    kinds = [("u1", ()), ("u1", (2,)), ("u1", (3,)), ("u1", (4,)), ("u2", ()), ("i4", ()), ("f4", ())]
    for index, (code, channels) in enumerate(kinds):
        array = sample(code, (37, 21, *channels))
        for coding in "raw", "tiff_lzw", "tiff_adobe_deflate", "packbits":
            Image.fromarray(array).save(folder / f"i{index}{coding}.tif", compression=coding, strip_size=256)
            yield f"i{index}{coding}.tif", array
        if code[0] == "u":
            Image.fromarray(array).save(folder / f"i{index}.png")
            yield f"i{index}.png", array
    pages = sample("u2", (3, 6, 7))
    first, *others = map(Image.fromarray, pages)
    first.save(folder / "pages.tif", save_all=True, append_images=others)
    yield "pages.tif", pages
    for index, (channels, progressive) in enumerate(itertools.product([(), (3,)], [False, True])):
        Image.fromarray(sample("u1", (37, 21, *channels))).save(folder / f"j{index}.jpg", progressive=progressive)
        yield f"j{index}.jpg", np.asarray(Image.open(folder / f"j{index}.jpg"))


def type_name(dtype):
    return "bf16" if dtype == ml_dtypes.bfloat16 else f"{dtype.kind}{8 * dtype.itemsize}"


def write(folder):
    with open(folder / "cases.txt", "w", encoding="utf-8") as cases:
        for source in arrays_of_numpy, arrays_of_safetensors, tables_of_numpy, images_of_pillow:
            for address, stored in source(folder):
                array = as_read(stored)
                print(address, f"{type_name(array.dtype)}{list(array.shape)}", array.tobytes().hex(), sep="\t", file=cases)


def check(folder):
    ours = folder / "ours"
    archive = np.load(ours / "all.npz")
    tensors = safetensors.numpy.load_file(ours / "all.safetensors")
    lines = (folder / "cases.txt").read_text(encoding="utf-8").splitlines()
    assert len(archive) == len(tensors) == len(lines)
    for index, line in enumerate(lines):
        address, spec, elements = line.split("\t")
        array = tensors[str(index)]
        assert (f"{type_name(array.dtype)}{list(array.shape)}", array.tobytes().hex()) == (spec, elements), address
        if array.dtype == ml_dtypes.bfloat16:
            array = array.astype("f4")
        copies = [archive[str(index)], np.load(ours / f"{index}.npy")]
        for path in ours.glob(f"{index}.own.*"):
            if path.suffix in (".png", ".tif"):
                image = Image.open(path)
                pages = [image.seek(page) or np.asarray(image) for page in range(image.n_frames)]
                copies.append(np.stack(pages) if len(pages) > 1 else pages[0])
            else:
                copies.append(np.loadtxt(path, delimiter={".csv": ",", ".tsv": "\t"}.get(path.suffix)))
        assert len(copies) == 2 + address.endswith((".png", ".tif", ".csv", ".tsv", ".txt")), address
        for copy in copies:
            assert (copy.dtype, copy.shape) == (array.dtype, array.shape), address
            widened_nan = spec.startswith("bf16") and np.array_equal(copy, array, equal_nan=True)
            assert copy.tobytes() == array.tobytes() or widened_nan, address
    print(len(lines), "tensors agree")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
