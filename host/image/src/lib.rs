//! Raw frames: masking, scaling, encoding and decoding.
