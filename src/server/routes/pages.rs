//! The pages, and the files that they load.

use std::io::Read;
use std::sync::LazyLock;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, RawQuery, State};
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect};
use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use moka::sync::Cache;
use serde::Deserialize;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::feed::segment_ticks;
use crate::model::Time;
use crate::room::Clock;
use crate::server::error::{Answer, InPath, Refusal};
use crate::server::path_part;
use crate::web;

pub fn routes() -> Routes {
    [
        routes!(lobby),
        routes!(watch),
        routes!(replay),
        routes!(play),
        routes!(overlay),
        routes!(studio),
        routes!(control),
    ]
    .into_iter()
    .fold(Routes::new().routes(routes!(file)), Routes::routes)
}

/// A file, ready to send.
#[derive(Clone)]
struct Prepared {
    plain: Bytes,
    gzipped: Bytes,
    media_type: String,
    tag: String,
}

impl Prepared {
    fn new(path: &str) -> Option<Prepared> {
        let web::File { bytes, media_type } = web::file(path)?;
        let mut gzipped = Vec::new();
        GzEncoder::new(&bytes[..], Compression::default()).read_to_end(&mut gzipped).ok()?;
        let tag = format!("\"{:016x}\"", xxhash_rust::xxh3::xxh3_64(&bytes));
        Some(Prepared { plain: bytes.into_owned().into(), gzipped: gzipped.into(), media_type, tag })
    }

    /// Prepared once, so that a crowd's arrival costs no compression. A debug build follows edits instead.
    fn get(path: &str) -> Option<Prepared> {
        static KEPT: LazyLock<Cache<String, Prepared>> = LazyLock::new(|| Cache::builder().build());
        if cfg!(debug_assertions) {
            Prepared::new(path)
        } else {
            KEPT.optionally_get_with_by_ref(path, || Prepared::new(path))
        }
    }
}

/// A file's URL stays the same from release to release, so a browser asks each time whether it has changed.
fn serve(path: &str, request: &HeaderMap) -> Answer {
    let file = Prepared::get(path).ok_or_else(|| Refusal::not_found("there is no such file"))?;
    let asked = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let etag = format!("W/{}", file.tag);
    let caching = [(ETAG, &*etag), (CACHE_CONTROL, "public, max-age=0, s-maxage=10"), (VARY, "accept-encoding")];
    let media_type = [(CONTENT_TYPE, &file.media_type)];
    Ok(if asked(IF_NONE_MATCH).contains(&file.tag) {
        (StatusCode::NOT_MODIFIED, caching).into_response()
    } else if asked(ACCEPT_ENCODING).split(',').any(|coding| coding.trim() == "gzip") {
        (caching, media_type, [(CONTENT_ENCODING, "gzip")], file.gzipped).into_response()
    } else {
        (caching, media_type, file.plain).into_response()
    })
}

/// A script, style, font or picture of the pages.
#[utoipa::path(get, path = "/static/{*path}", tag = "pages", responses((status = 200, description = "The file")))]
async fn file(InPath(path): InPath<String>, request: HeaderMap) -> Answer {
    serve(&path, &request)
}

/// A page is served whether or not its room is there just now: it waits for the room, and says so.
macro_rules! pages {
    ($($name:ident, $path:tt, $file:tt, $summary:tt;)*) => {$(
        #[utoipa::path(get, path = $path, summary = $summary, tag = "pages", responses((status = 200, description = "The page")))]
        async fn $name(request: HeaderMap) -> Answer {
            serve($file, &request)
        }
    )*};
}

pages! {
    lobby, "/", "pages/lobby.html", "The lobby: live rooms and replays.";
    watch, "/watch/{room}", "pages/watch.html", "Watch a room.";
    overlay, "/overlay/{room}", "pages/overlay.html", "The source for OBS.";
    studio, "/studio/{room}", "pages/studio.html", "The designer's page. What it shows needs the token.";
    control, "/control/{room}", "pages/control.html", "The streamer's page. What it shows needs the token.";
}

#[derive(Deserialize)]
struct Start {
    t: String,
}

/// Watch a replay, from the moment `?t=` if given.
#[utoipa::path(get, path = "/replay/{id}", tag = "pages", responses((status = 200, description = "The page")))]
async fn replay(
    State(app): Shared,
    InPath(id): InPath<String>,
    start: Result<Query<Start>, QueryRejection>,
    request: HeaderMap,
) -> Answer {
    let start = start.ok().and_then(|start| start.t.parse().ok()).unwrap_or(Time::Ticks(0));
    // The match is played up to there while the page loads, unless a room still has its segments.
    if app.rooms.find_match(&id, Clock::Live).is_none()
        && let Ok(recorded) = app.library.get(&id, false).await
    {
        let tick_rate = recorded.replay.header().tick_rate;
        let tick = start.tick(tick_rate).min(recorded.replay.ticks());
        app.reruns.anticipate(&recorded, tick.0 / segment_ticks(tick_rate));
    }
    serve("pages/watch.html", &request)
}

/// Play in a room.
#[utoipa::path(get, path = "/play/{room}", tag = "pages", responses(
    (status = 200, description = "The page"),
    (status = 307, description = "Another node runs the room"),
))]
async fn play(
    State(app): Shared,
    InPath(room): InPath<String>,
    RawQuery(query): RawQuery,
    request: HeaderMap,
) -> Answer {
    let Some(remote) = app.remote_room(&room) else { return serve("pages/watch.html", &request) };
    let query = query.map(|query| format!("?{query}")).unwrap_or_default();
    Ok(Redirect::temporary(&format!("{}/play/{}{query}", remote.host, path_part(&room))).into_response())
}
