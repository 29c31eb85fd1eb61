//! Writes the type stubs and the reference from the tables of fields.
