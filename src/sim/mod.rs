//! One match: seats, ticks, events, scores and NPCs.
