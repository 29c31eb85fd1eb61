//! A replay from a link.

use std::time::Duration;

use anyhow::Context;

use super::Replay;
use crate::model::Problem;

/// Far more than an hour of 64 seats takes.
const LARGEST_DOWNLOAD: u64 = 256 << 20;

/// `url` is the file's, or that of the replay's page.
pub fn download(url: &str) -> anyhow::Result<Replay> {
    #[expect(deprecated, reason = "its successor, aws-lc, is a far larger build")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(Duration::from_secs(120)));
    let bytes = (config.build().new_agent().get(file_url(url)).call())
        .and_then(|mut response| response.body_mut().with_config().limit(LARGEST_DOWNLOAD).read_to_vec())
        .map_err(|error| {
            Problem::new(format!("cannot fetch {url}: {error}")).help(match error {
                ureq::Error::StatusCode(_) => "check the link; a match has a replay only once it has ended",
                _ => "check the link, and that its server is running",
            })
        })?;
    Replay::parse(&bytes).with_context(|| format!("cannot read {url}"))
}

/// A replay's page, `…/replay/ID?t=…`, has its file at `…/api/replays/ID`. Any other URL is taken to be the file.
fn file_url(url: &str) -> String {
    let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    match path.rsplit_once("/replay/") {
        Some((base, id)) if !id.contains(['/', '.']) => format!("{base}/api/replays/{id}"),
        _ => url.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_leads_to_its_file() {
        assert_eq!(file_url("https://x.test/arcade/replay/ab-1?t=1:23#top"), "https://x.test/arcade/api/replays/ab-1");
        for url in ["http://x.test/api/replays/ab-1", "http://x.test/replay/final.gsr?key=1"] {
            assert_eq!(file_url(url), url);
        }
    }
}
