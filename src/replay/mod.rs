//! The replay file: its format, recording, playback, forks, and the folder of replays.
