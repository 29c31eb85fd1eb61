//! The pages, and the files that they load.

use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use utoipa_axum::routes;

use super::{Routes, Shared};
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

/// A file's URL stays the same from release to release, so a browser asks each time whether it has changed.
fn serve(path: &str, request: &HeaderMap) -> Answer {
    let file = web::file(path).ok_or_else(|| Refusal::not_found("there is no such file"))?;
    let tag = format!("\"{:016x}\"", xxhash_rust::xxh3::xxh3_64(&file.bytes));
    let known =
        request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok()).is_some_and(|it| it.contains(&tag));
    let headers =
        [(header::ETAG, format!("W/{tag}")), (header::CACHE_CONTROL, "public, max-age=0, s-maxage=10".into())];
    if known {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    Ok((headers, [(header::CONTENT_TYPE, file.media_type)], file.bytes).into_response())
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
    replay, "/replay/{id}", "pages/watch.html", "Watch a replay, from the moment `?t=` if given.";
    overlay, "/overlay/{room}", "pages/overlay.html", "The source for OBS.";
    studio, "/studio/{room}", "pages/studio.html", "The designer's page. What it shows needs the token.";
    control, "/control/{room}", "pages/control.html", "The streamer's page. What it shows needs the token.";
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
