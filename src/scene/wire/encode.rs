//! Writes frames as records.

use serde::Serialize;

use super::coder::{Coder, Model, Writing};
use super::{DATA, DONE, IN_PLACE, Memory, Motion, Part, Purpose, RecordKind, SEGMENT_SECONDS, WIRE_VERSION};
use super::{group, predict_item, put_varint, record, step};
use crate::scene::node::SLOTS;
use crate::scene::{Ending, Frame, Node};

/// The most items that a list is searched for having lost from its front.
const MAX_DROPPED: usize = 64;

/// Encodes consecutive frames. Call `keyframe` first, and again after the `delta` of a tick that starts a segment.
#[derive(Default)]
pub struct Encoder {
    model: Model,
    memory: Memory,
    last: Frame,
}

impl Encoder {
    pub fn keyframe(&mut self, frame: &Frame) -> Vec<u8> {
        let mut header = vec![WIRE_VERSION];
        put_varint(&mut header, frame.tick.0);
        put_varint(&mut header, frame.head.tick_rate * SEGMENT_SECONDS);
        // Whoever is in step never sees the keyframe, so the deltas after it cannot build on what it taught.
        *self = Encoder { last: frame.clone(), ..Encoder::default() };
        record(RecordKind::Keyframe, &Encoder::default().code(frame, header))
    }

    pub fn delta(&mut self, frame: &Frame) -> Vec<u8> {
        let body = self.code(frame, Vec::with_capacity(64));
        self.last.clone_from(frame);
        record(RecordKind::Delta, &body)
    }

    pub fn ending(ending: &Ending) -> Vec<u8> {
        record(RecordKind::Ending, &to_json(ending))
    }

    fn code(&mut self, new: &Frame, header: Vec<u8>) -> Vec<u8> {
        let old = &self.last;
        let mut out = Output(Coder::writer(&mut self.model, header));
        out.cell(Part::Head, Some(&old.head), &new.head);
        out.cells(Part::Seats, &old.seats, &new.seats);
        out.cells(Part::Scores, &old.scores, &new.scores);
        out.cells(Part::TeamScores, &old.team_scores, &new.team_scores);
        out.cell(Part::State, Some(&old.state), &new.state);
        out.cell(Part::ViewError, Some(&old.view_error), &new.view_error);
        out.additions(Part::Lines, &new.lines);
        let known = old.shots.last().and_then(|last| new.shots.iter().rposition(|shot| shot == last));
        out.additions(Part::Shots, &new.shots[known.map_or(0, |index| index + 1)..]);
        out.nodes(&mut self.memory, &old.nodes, &new.nodes);
        out.0.finish()
    }
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a frame is plain data")
}

/// `==` hands even empty lists to `memcmp`, which with AVX-512 takes a slow path on their dangling pointers.
fn same_data(a: &[i32], b: &[i32]) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}

struct Output<'a>(Coder<'a, Writing>);

impl Output<'_> {
    fn json(&mut self, part: Part, value: &impl Serialize) {
        let json = to_json(value);
        let json = json.strip_suffix(b".0").unwrap_or(&json);
        self.0.int(Purpose::Length.of(part as usize, 0), json.len() as i32);
        for byte in json {
            self.0.byte(*byte);
        }
    }

    fn cell<T: Serialize + PartialEq>(&mut self, part: Part, old: Option<&T>, new: &T) {
        if self.0.flag(Purpose::Changed.of(part as usize, 0), old != Some(new)) {
            self.json(part, new);
        }
    }

    fn cells<T: Serialize + PartialEq>(&mut self, part: Part, old: &[T], new: &[T]) {
        if self.0.flag(Purpose::Changed.of(part as usize, 1), old != new) {
            self.0.int(Purpose::Length.of(part as usize, 1), new.len() as i32 - old.len() as i32);
            new.iter().enumerate().for_each(|(index, cell)| self.cell(part, old.get(index), cell));
        }
    }

    fn additions(&mut self, part: Part, items: &[impl Serialize]) {
        self.0.int(Purpose::Length.of(part as usize, 1), items.len() as i32);
        items.iter().for_each(|item| self.json(part, item));
    }

    fn nodes(&mut self, memory: &mut Memory, old: &[Node], new: &[Node]) {
        let mut motions = Vec::with_capacity(new.len());
        let mut candidate = 0;
        for node in new {
            let origin = node.origin.map(|index| index as usize);
            let Some(origin) = origin.filter(|index| old.get(*index).is_some_and(|old| old.kind == node.kind)) else {
                self.0.int(memory.step_context(old, candidate), step::NEW);
                self.0.symbol(Purpose::Kind.of(0, 0), 4, node.kind as usize);
                let predicted = std::mem::replace(&mut memory.newest[node.kind as usize], node.values);
                self.corrections(group(node.kind, true), &predicted, &[], node);
                motions.push(Motion { surprised: true, ..Motion::default() });
                continue;
            };
            if origin != candidate {
                self.0.int(memory.step_context(old, candidate), step::JUMP);
                self.0.int(Purpose::Jump.of(0, 0), origin as i32 - candidate as i32);
            }
            let (before, predicted) = (&old[origin], memory.motion(origin).predict(&old[origin]));
            let surprised = predicted != node.values || !same_data(&before.data, &node.data);
            self.0.int(memory.step_context(old, origin), if surprised { step::CHANGE } else { step::KEEP });
            if surprised {
                self.corrections(group(node.kind, false), &predicted, &before.data, node);
            }
            motions.push(Motion::between(before, node, surprised));
            candidate = origin + 1;
        }
        self.0.int(memory.step_context(old, candidate), step::END);
        memory.motions = motions;
    }

    fn corrections(&mut self, group: usize, predicted: &[i32; SLOTS], old_data: &[i32], node: &Node) {
        let mut last = DONE;
        let mut announce =
            |coder: &mut Coder<Writing>, slot| last = coder.symbol(Purpose::Slot.of(group, last), 6, slot);
        for (slot, (value, predicted)) in node.values.iter().zip(predicted).enumerate().filter(|(_, (a, b))| a != b) {
            announce(&mut self.0, slot);
            self.0.int(Purpose::Value.of(group, slot), value.wrapping_sub(*predicted));
        }
        if same_data(old_data, &node.data) {
            announce(&mut self.0, DONE);
        } else {
            announce(&mut self.0, DATA);
            self.data(group, old_data, node);
        }
    }

    fn data(&mut self, group: usize, old: &[i32], node: &Node) {
        let (new, stride) = (&node.data, node.stride());
        let mut starts = (0..old.len().saturating_sub(stride)).step_by(stride).take(MAX_DROPPED + 1);
        // Tiles and text never slide, and a run of equal cells would only make it seem so.
        let slid = starts.find(|start| stride > 1 && new.starts_with(&old[*start..]));
        if slid.is_none() && old.len() == new.len() {
            self.0.int(Purpose::Dropped.of(group, 0), IN_PLACE);
            for (old, new) in old.iter().zip(new) {
                self.0.int(Purpose::Item.of(group, 2), new.wrapping_sub(*old));
            }
            return;
        }
        let dropped = slid.unwrap_or(old.len());
        let kept = old.len() - dropped;
        self.0.int(Purpose::Dropped.of(group, 0), dropped as i32);
        self.0.int(Purpose::Added.of(group, 0), (new.len() - kept) as i32);
        for index in kept..new.len() {
            let error = new[index].wrapping_sub(predict_item(node.kind, stride, &new[..index]));
            self.0.int(Purpose::Item.of(group, (index < 2 * stride).into()), error);
        }
    }
}
