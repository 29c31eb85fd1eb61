//! Twitch chat, read anonymously and turned into requests to a room.

mod message;
mod wire;

use twitch_irc::login::StaticLoginCredentials;
use twitch_irc::message::ServerMessage;
use twitch_irc::transport::tcp::{MakeConnection, TCPTransport};
use twitch_irc::{ClientConfig, TwitchIRCClient};

use crate::model::Problem;
use crate::room::{Chat, Room};

/// Feeds the room from its channel, if it has one, for as long as the current tokio runtime lives.
pub fn spawn(room: &Room) -> Result<(), Problem> {
    let Some(channel) = &room.config().channel else { return Ok(()) };
    let room = room.clone();
    let deliver = move |chat| room.chat(chat);
    match wire::stand_in() {
        Some(_) => tokio::spawn(listen::<wire::StandIn>(channel, deliver)?),
        None => tokio::spawn(listen::<wire::Twitch>(channel, deliver)?),
    };
    Ok(())
}

/// Reads a channel for ever, reconnecting as needed. `deliver` must not block: the client queues without a bound, so
/// memory stays flat only because each message is dealt with at once.
pub fn listen<C: MakeConnection>(
    channel: &str,
    mut deliver: impl FnMut(Chat) + Send + 'static,
) -> Result<std::pin::Pin<Box<dyn Future<Output = ()> + Send>>, Problem> {
    let channel = channel.trim_start_matches('#').to_lowercase();
    let (mut incoming, client) =
        TwitchIRCClient::<TCPTransport<C>, StaticLoginCredentials>::new(ClientConfig::default());
    client.join(channel.clone()).map_err(|error| {
        Problem::new(format!("`{channel}` is not a Twitch channel: {error}"))
            .help("give the name that follows twitch.tv/")
    })?;
    Ok(Box::pin(async move {
        // Dropping the client would close its connection.
        let _client = client;
        while let Some(message) = incoming.recv().await {
            match &message {
                ServerMessage::Join(_) => tracing::info!(channel, "reading Twitch chat"),
                ServerMessage::Notice(notice) => tracing::warn!(channel, notice = ?notice.message_text, "Twitch says"),
                _ => message::request(message).into_iter().for_each(&mut deliver),
            }
        }
    }))
}
