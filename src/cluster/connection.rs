//! Reaching NATS, with credentials and TLS.

use std::path::PathBuf;
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::model::Problem;

pub struct Nats {
    /// One or more, between commas. It may hold a password, so it is never shown.
    pub url: String,
    pub credentials: Option<PathBuf>,
    /// A certificate to trust, in place of the system's.
    pub authority: Option<PathBuf>,
}

impl Nats {
    pub(super) async fn connect(&self) -> Result<Client, Problem> {
        let servers: Vec<ServerAddr> =
            self.url.split(',').map(|url| url.trim().parse()).collect::<Result<_, _>>().map_err(|_| {
                Problem::usage("--nats is not a NATS URL")
                    .help("write it as nats://HOST:4222 or tls://USER:PASSWORD@HOST:4222")
            })?;
        let place = format!("{}:{}", servers[0].host(), servers[0].port());
        let refused = |error: async_nats::ConnectError| {
            let help = match error.kind() {
                ConnectErrorKind::Tls | ConnectErrorKind::Io => "if its certificate is a private one, give --nats-ca",
                _ => "put USER:PASSWORD@ or TOKEN@ in the URL, or give --nats-creds",
            };
            Problem::new(format!("cannot join NATS at {place}: {error}")).help(help)
        };
        match self.options(&servers[0]).await?.connect(&servers).await {
            Err(error) if is_outage(&error) => {
                tracing::warn!(nats = place, %error, "NATS cannot be reached; going on alone, and trying again");
                self.options(&servers[0]).await?.retry_on_initial_connect().connect(&servers).await.map_err(refused)
            }
            connected => connected.map_err(refused),
        }
    }

    async fn options(&self, server: &ServerAddr) -> Result<ConnectOptions, Problem> {
        let mut options = ConnectOptions::new()
            .name("grandstand")
            .ping_interval(Duration::from_secs(3))
            .connection_timeout(Duration::from_secs(3))
            .subscription_capacity(4096)
            .reconnect_delay_callback(|attempts| Duration::from_millis(100 * attempts.saturating_sub(1).min(10) as u64))
            .event_callback(async |event| match event {
                Event::Connected => tracing::info!("connected to NATS"),
                Event::Disconnected => tracing::warn!("lost NATS; rooms play on, and it is tried again"),
                event => tracing::debug!(%event, "NATS"),
            });
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match (server.username(), server.password()) {
            (Some(user), Some(password)) => options.user_and_password(decode(user), decode(password)),
            (Some(token), None) => options.token(decode(token)),
            (None, _) => options,
        };
        if let Some(path) = &self.credentials {
            options = options.credentials_file(path).await.map_err(|error| {
                Problem::new(format!("cannot use {}: {error}", path.display())).help("--nats-creds takes a .creds file")
            })?;
        }
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        Ok(options)
    }
}

/// As against a refusal, which trying again would not cure. rustls reports a bad certificate as invalid data.
fn is_outage(error: &async_nats::ConnectError) -> bool {
    let io = std::error::Error::source(error).and_then(|source| source.downcast_ref::<std::io::Error>());
    matches!(error.kind(), ConnectErrorKind::Io | ConnectErrorKind::Dns | ConnectErrorKind::TimedOut)
        && io.is_none_or(|io| io.kind() != std::io::ErrorKind::InvalidData)
}
