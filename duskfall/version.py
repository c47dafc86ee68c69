"""The release number, in a module that every layer may import."""

VERSION = "2.0.0"
