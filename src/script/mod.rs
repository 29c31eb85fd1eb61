//! A game's files, the Lua sandbox and its API.
