//! Scenes as pixels and as files.
