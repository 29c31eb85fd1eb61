//! Requests for a match that another node holds: passed to that node over NATS, and answered there as to the public.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde::{Deserialize, Serialize};

use super::{Keep, Shared};
use crate::room::Clock;
use crate::server::error::{Answer, Refusal};
use crate::server::{App, limits};

/// Marks a request that came from another node, so that it goes no further.
#[derive(Clone)]
struct FromRelay;

/// A successful answer.
#[derive(Serialize, Deserialize)]
struct Passed {
    media_type: String,
    cache_control: String,
    #[serde(with = "serde_bytes")]
    body: Vec<u8>,
}

fn match_in(path: &str) -> Option<&str> {
    path.strip_prefix("/api/matches/")?.split('/').next()
}

/// The host's side: `None` unless it has what `path` names.
pub async fn answer_relay(router: Router, path: String) -> Option<Bytes> {
    match_in(&path)?;
    let request = Request::get(path).extension(FromRelay).body(Body::empty()).ok()?;
    let response =
        TowerToHyperService::new(router).call(request).await.ok().filter(|it| it.status() == StatusCode::OK)?;
    let (head, body) = response.into_parts();
    let text = |name| Some(head.headers.get(name)?.to_str().ok()?.to_owned());
    let (media_type, cache_control) = (text(header::CONTENT_TYPE)?, text(header::CACHE_CONTROL)?);
    let body = to_bytes(body, limits::REPLAY_BYTES).await.ok()?.into();
    rmp_serde::to_vec(&Passed { media_type, cache_control, body }).ok().map(Bytes::from)
}

/// The relay's side: asks the hosts for what this node does not have.
pub async fn ask_hosts(State(app): Shared, request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let id = match_in(&path).unwrap_or_default();
    if app.cluster.is_none()
        || request.extensions().get::<FromRelay>().is_some()
        || app.rooms.find_match(id, Clock::Live).is_some()
    {
        return next.run(request).await;
    }
    let response = next.run(request).await;
    if response.status() == StatusCode::NOT_FOUND { fetch(&app, id, &path).await.unwrap_or(response) } else { response }
}

async fn fetch(app: &App, id: &str, path: &str) -> Answer {
    let missing = || Refusal::not_found("no host has it");
    let cluster = app.cluster.as_ref().ok_or_else(missing)?;
    let bytes = app.relayed.get(path, async { cluster.ask(id, path).await.ok_or_else(missing) }).await?;
    let passed = rmp_serde::from_slice::<Passed>(&bytes).ok();
    if passed.as_ref().is_none_or(|passed| passed.cache_control != Keep::FOREVER) {
        app.relayed.forget(path);
    }
    let Passed { media_type, cache_control, body } = passed.ok_or_else(missing)?;
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, cache_control)], body).into_response())
}
