"""Reading and writing rasters block by block, on either raster library."""
