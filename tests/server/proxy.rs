//! The server behind a real nginx, with the configuration that is shipped.

use std::collections::BTreeMap;
use std::process::Command;

use crate::client::Client;
use crate::harness::{Process, REPO, Server, TOKEN, free_port, make_certificate, until};

const SPECTATORS: usize = 2000;

#[test]
#[ignore = "needs nginx, openssl and curl"]
fn a_crowd_behind_nginx_costs_one_request_a_segment() {
    let (plain, secure) = (free_port(), free_port());
    let server = Server::start(&["counter", "--public-url", "https://games.example.org/arcade"]);
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path().to_str().unwrap();
    make_certificate(folder.path());
    // Only ports and paths change, and there is a plain port beside the TLS one.
    let site = std::fs::read_to_string(format!("{REPO}/examples/nginx.conf"))
        .unwrap()
        .replace("127.0.0.1:7878", &format!("127.0.0.1:{}", server.port))
        .replace("listen 443", &format!("listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure}"));
    let site = ["/var/cache/nginx", "/etc/ssl/grandstand", "/var/log/nginx"]
        .iter()
        .fold(site, |site, path| site.replace(path, here));
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|use_| format!("{use_}_temp_path {here}/{use_};"));
    let main =
        format!("daemon off; master_process off; pid {here}/pid; events {{}} http {{ {} {site} }}", temporary.concat());
    std::fs::write(folder.path().join("nginx.conf"), main).unwrap();
    let _nginx = Process::start(Command::new("nginx").args(["-e", "stderr", "-c", &format!("{here}/nginx.conf")]));
    let browser = Client::new(plain).with("Host", "games.example.org").with("Origin", "https://games.example.org");
    until("nginx", || browser.connect().ok());

    let mut curl = assert_cmd::Command::new("curl");
    curl.args(["-sSf", "--noproxy", "*", "--cacert", &format!("{here}/authority.pem")]);
    let page = curl.arg(format!("https://127.0.0.1:{secure}/arcade/watch/counter")).assert().success();
    assert!(String::from_utf8_lossy(&page.get_output().stdout).contains(r#"<base href="../""#));
    assert!(browser.get("/arcade").header("location").ends_with("/arcade/"));
    browser.socket(&format!("/arcade/api/rooms/counter/watch?token={TOKEN}")).advance(2);

    // What the operator fetched does not reach the next to ask.
    let (id, tick) = server.step(240);
    let file = format!("/arcade/api/replays/{id}");
    browser.operator().get(&file).ok();
    assert_eq!(browser.get(&file).status, 404);

    let began = std::time::Instant::now();
    let follow = || {
        let room = browser.get("/arcade/api/rooms/counter").json();
        for number in 0..3 {
            browser.get(&format!("/arcade/api/matches/{}/segments/{number}?v=1", room["match"].as_str().unwrap())).ok();
        }
    };
    std::thread::scope(|scope| (0..50).for_each(|_| drop(scope.spawn(|| (0..SPECTATORS / 50).for_each(|_| follow())))));
    let seconds = began.elapsed().as_secs() as usize;

    // A growing segment is never kept.
    let growing = format!("/arcade/api/matches/{id}/segments/{}", tick / 80);
    let before = browser.get(&growing).ok().body;
    server.step(1);
    assert!(browser.get(&growing).ok().body.len() > before.len());

    let log = std::fs::read_to_string(folder.path().join("grandstand.log")).unwrap();
    assert!(!log.contains(TOKEN));
    let mut at_origin = BTreeMap::<&str, usize>::new();
    for line in log.lines().filter(|line| !line.ends_with("HIT") && !line.ends_with("UPDATING")) {
        *at_origin.entry(line.split(' ').find(|word| word.starts_with('/')).unwrap()).or_default() += 1;
    }
    for number in 0..3 {
        assert_eq!(at_origin[&*format!("/arcade/api/matches/{id}/segments/{number}")], 1, "{at_origin:?}");
    }
    assert!(at_origin["/arcade/api/rooms/counter"] <= seconds + 2, "{at_origin:?} in {seconds} s");
}
