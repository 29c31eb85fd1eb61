//! The director's shots, judged with the painter's own cameras.
//!
//! `MATCHES=20 cargo test --test broadcast director -- --nocapture` prints the figures over more matches.

use grandstand::analysis::director::{DRAMATIC, Director, HOLD, LOOK_AHEAD};
use grandstand::model::{Holder, Seat, Tick};
use grandstand::scene::{Camera, Frame, Shot, Stage, Subject, in_shot};
use grandstand::script::{Catalog, Game};
use grandstand::sim::{Setup, Sim};

fn start(game: &Game, seed: u64) -> Sim {
    Sim::start(game, &Setup { seed, ..Setup::default() }).unwrap()
}

fn direct(mut sim: Sim) -> Vec<Shot> {
    let field = Stage::new("test").draw(&mut sim).field();
    let mut director = Director::new(sim.info(), field);
    let mut shots = Vec::new();
    while !sim.finished() {
        sim.step().unwrap();
        let shot = director.observe(&sim);
        let known_for = |shot: Shot| Tick(sim.tick().0 - shot.start.0).seconds(sim.info().tick_rate);
        assert!(shot.is_none_or(|shot| known_for(shot) <= LOOK_AHEAD));
        shots.extend(shot);
    }
    shots
}

/// In the narrowest picture that the overlay gives a field: its own shape, or in 3D a square.
fn sees(frame: &Frame, camera: &Camera, place: [f64; 3]) -> bool {
    let field = frame.field();
    in_shot(frame, camera, if field.deep() { 1.0 } else { field.aspect() }, place)
}

/// A move to somewhere else is as hard on the eye as a cut, and counts as one. Pulling back and pushing in do not.
fn jumps(frame: &Frame, from: Shot, to: Shot) -> bool {
    let holds = |outer: Shot, inner: Shot| {
        let settled = Camera::Shots(vec![Shot { start: Tick(0), cut: true, ..outer }]);
        match inner.subject {
            Subject::Field => false,
            _ if outer.subject == Subject::Field => true,
            Subject::Seat(seat) => frame.figure(seat).is_some_and(|place| sees(frame, &settled, place)),
            Subject::Place(place) => sees(frame, &settled, place),
        }
    };
    to.cut || !(holds(from, to) || holds(to, from))
}

#[derive(Default)]
struct Share(u32, u32);

impl Share {
    fn count(&mut self, yes: bool) {
        *self = Share(self.0 + u32::from(yes), self.1 + 1);
    }

    fn percent(&self) -> f64 {
        100.0 * f64::from(self.0) / f64::from(self.1)
    }
}

#[derive(Default)]
struct Figures {
    /// Of the dramatic events.
    in_shot: Share,
    close_up: Share,
    /// Of the seconds.
    zoomed: Share,
    peopled: Share,
    /// In seconds, before each cut.
    holds: Vec<f64>,
    shots: usize,
}

impl Figures {
    fn add(&mut self, game: &Game, seed: u64) {
        let shots = direct(start(game, seed));
        let (camera, rate) = (Camera::Shots(shots.clone()), game.info().tick_rate);
        let (mut sim, mut stage) = (start(game, seed), Stage::new("test"));
        let mut current = Shot { start: Tick(0), subject: Subject::Field, zoom: 1.0, cut: true };
        let mut last_cut = Tick(0);
        self.shots += shots.len();
        let mut shots = shots.into_iter().peekable();
        while !sim.finished() {
            sim.step().unwrap();
            let tick = sim.tick();
            let dramatic = sim.events().iter().filter(|event| game.info().drama(event) >= DRAMATIC);
            let places: Vec<[f64; 3]> = dramatic.map(|event| event.place().expect("a drama says where")).collect();
            let (shot, second) = (shots.next_if(|shot| shot.start <= tick), tick.0.is_multiple_of(rate));
            if places.is_empty() && shot.is_none() && !second {
                continue;
            }
            let frame = stage.draw(&mut sim);
            assert!(frame.view_error.is_none(), "{:?}", frame.view_error);
            if let Some(shot) = shot {
                if jumps(frame, current, shot) {
                    self.holds.push(Tick(tick.0 - last_cut.0).seconds(rate));
                    last_cut = tick;
                }
                current = shot;
            }
            let zoomed = current.subject != Subject::Field;
            for place in places {
                self.in_shot.count(sees(frame, &camera, place));
                self.close_up.count(zoomed && sees(frame, &camera, place));
            }
            if second {
                let mut figures = Seat::all(frame.seats.len()).filter_map(|seat| frame.figure(seat));
                self.zoomed.count(zoomed);
                self.peopled.count(figures.any(|place| sees(frame, &camera, place)));
            }
        }
    }
}

#[test]
fn in_every_game_it_shows_the_drama_and_holds_its_shots() {
    let matches: u64 = std::env::var("MATCHES").map_or(2, |count| count.parse().unwrap());
    let catalog = Catalog::new(None).unwrap();
    let mut failed = Vec::new();
    println!("game      dramas  in shot  close up  time zoomed  a seat in shot  shortest hold  s a cut  s a shot");
    for name in catalog.names() {
        let (game, mut figures) = (catalog.load(&name).unwrap(), Figures::default());
        (1..=matches).for_each(|seed| figures.add(&game, seed));
        let Figures { in_shot, close_up, zoomed, peopled, holds, shots } = figures;
        let (shortest, seconds) = (holds.iter().copied().fold(f64::INFINITY, f64::min), f64::from(zoomed.1));
        println!(
            "{name:9} {:6} {:7.1}% {:8.1}% {:11.1}% {:14.1}% {shortest:14.2} {:8.1} {:9.1}",
            in_shot.1,
            in_shot.percent(),
            close_up.percent(),
            zoomed.percent(),
            peopled.percent(),
            seconds / holds.len() as f64,
            seconds / shots as f64,
        );
        // The whole field would show everything with no cut at all, so the director must also be seen to zoom.
        let directs = zoomed.percent() >= 40.0 && close_up.percent() >= 40.0 && peopled.percent() >= 95.0;
        if !(in_shot.percent() >= 90.0 && shortest >= HOLD - 1e-9 && directs) {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn it_is_on_the_spot_before_the_kill_and_then_moves_on() {
    let game = crate::game(r#"at(300, "kill", { seat = 1, target = 2, x = 50, y = 400 })"#);
    let shots = direct(start(&game, 1));
    let on_the_spot = shots.iter().position(|shot| shot.subject == Subject::Place([50.0, 400.0, 0.0])).unwrap();
    assert!(shots[on_the_spot].start <= Tick(290) && shots[on_the_spot].zoom == 2.0, "{shots:?}");
    assert!((Tick(310)..Tick(330)).contains(&shots[on_the_spot + 1].start), "{shots:?}");
}

#[test]
fn it_does_not_follow_a_person_who_stands_idle() {
    let (game, idle) = (Catalog::built_in().load("bomber").unwrap(), Seat::from_index(1));
    let holders = [(idle, Holder::person("Away"))].into();
    let mut sim = Sim::start(&game, &Setup { seed: 1, holders, ..Setup::default() }).unwrap();
    let mut director = Director::new(game.info(), Stage::new("idle").draw(&mut sim).field());
    let shots: Vec<_> = (0..15 * 24).filter_map(|_| sim.step().ok().and_then(|()| director.observe(&sim))).collect();
    assert!(shots.iter().any(|shot| matches!(shot.subject, Subject::Seat(_))));
    assert!(shots.iter().all(|shot| shot.subject != Subject::Seat(idle)));
}
