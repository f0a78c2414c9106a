"""Lets the tests import the Python package and the test extension from the build folder."""

import os
import sys

import product

sys.path[:0] = [str(product.BUILD / "bindings/python/site"),
                str(product.BUILD / "tests/bindings/.libs")]
for name in os.environ.keys() - product.environment().keys():
    del os.environ[name]
