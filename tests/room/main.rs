//! Live rooms. Most tests drive a room's core by hand, on a clock of their own.

mod broadcast;
mod config;
mod editing;
mod evening;
mod harness;
mod matches;
mod schedules;
mod seats;
mod take_over;
mod threads;
