//! What a tick looks like: nodes, deltas, the wire format and sounds.
