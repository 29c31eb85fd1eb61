//! Feeds and replays over NATS.
