"""Reads the arrays of an index, to compare two indexes without their manifests."""


def read_arrays(index):
    return {name: bytes(index.resources.container.get_array(name)) for name in index.manifest["arrays"]}
