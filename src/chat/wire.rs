//! The connection under the chat client: TLS to Twitch, or plain TCP to a stand-in.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use twitch_irc::transport::tcp::{MakeConnection, TCPTransportConnectError};

const HOST: &str = "irc.chat.twitch.tv";
const PORT: u16 = 6697;

pub struct Twitch;

#[async_trait]
impl MakeConnection for Twitch {
    type Socket = TlsStream<TcpStream>;

    async fn new_socket() -> Result<Self::Socket, TCPTransportConnectError> {
        Ok(secure(TcpStream::connect((HOST, PORT)).await?).await?)
    }
}

#[expect(deprecated, reason = "its successor, aws-lc, is a far larger build")]
async fn secure(socket: TcpStream) -> io::Result<TlsStream<TcpStream>> {
    let config = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_root_certificates(RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() })
        .with_no_client_auth();
    TlsConnector::from(Arc::new(config)).connect(HOST.try_into().map_err(io::Error::other)?, socket).await
}

/// The `host:port` of an IRC server to read in place of Twitch's, for tests and rehearsals.
pub fn stand_in() -> Option<String> {
    std::env::var("GRANDSTAND_IRC").ok()
}

pub struct StandIn;

#[async_trait]
impl MakeConnection for StandIn {
    type Socket = TcpStream;

    async fn new_socket() -> Result<TcpStream, TCPTransportConnectError> {
        Ok(TcpStream::connect(stand_in().unwrap_or_default()).await?)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn it_opens_with_a_tls_hello_that_names_twitch_and_refuses_plain_text() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = tokio::spawn(secure(TcpStream::connect(listener.local_addr().unwrap()).await.unwrap()));
        let (mut server, _) = listener.accept().await.unwrap();
        let mut record = [0; 5];
        server.read_exact(&mut record).await.unwrap();
        assert_eq!(record[0], 22, "a TLS handshake");
        let mut hello = vec![0; u16::from_be_bytes([record[3], record[4]]).into()];
        server.read_exact(&mut hello).await.unwrap();
        assert!(hello.windows(HOST.len()).any(|bytes| bytes == HOST.as_bytes()));
        server.write_all(b":tmi.twitch.tv 001 you :Welcome\r\n").await.unwrap();
        assert!(client.await.unwrap().is_err());
    }
}
