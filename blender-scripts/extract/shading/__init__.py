"""Reads a material's nodes as glTF's factors and textures, and bakes what glTF cannot describe."""
