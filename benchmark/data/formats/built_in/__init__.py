"""The file formats that wearbench ships. Each registers itself, and imports its library only when it reads."""

from . import delimited, hdf5, lvm, matlab, numpy_files, parquet, tdms, uff, wav, workbook

__all__ = ["delimited", "hdf5", "lvm", "matlab", "numpy_files", "parquet", "tdms", "uff", "wav", "workbook"]
