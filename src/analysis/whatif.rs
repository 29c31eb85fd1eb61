//! A recorded match under other rules.
