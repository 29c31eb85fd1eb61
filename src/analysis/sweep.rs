//! Many matches, summed up.
