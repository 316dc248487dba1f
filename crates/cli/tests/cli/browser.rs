//! Lays pages out in headless Chromium, and says what it finds there.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

/// Opens each page in a frame as wide as a small phone.
const INSPECTOR: &str = include_str!("browser.html");

/// What the inspector finds in each of `pages`. `None` if there is no browser, which CI refuses.
pub(crate) fn inspect(pages: Vec<String>) -> Option<Vec<Value>> {
    let Some(chromium) = chromium() else {
        let is_required = std::env::var_os("LEARNABLE_REQUIRE_BROWSER").is_some();
        assert!(!is_required, "there is no Chromium on PATH");
        // The harness would hide what `eprintln!` says in a test that passes.
        _ = std::io::stderr().write_all(b"SKIPPED: there is no Chromium on PATH\n");
        return None;
    };
    let (profile, count) = (tempfile::tempdir().unwrap(), pages.len());
    let output = assert_cmd::Command::new(chromium)
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--no-proxy-server", "--hide-scrollbars", "--dump-dom"])
        .args(is_root(&profile).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("{}/?{count}", serve(pages)))
        .timeout(Duration::from_secs(180))
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let found = dom.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let found = found.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0;
    let found: Vec<Value> = serde_json::from_str(found).unwrap();
    assert_eq!(found.len(), count);
    Some(found)
}

fn chromium() -> Option<PathBuf> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let path = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&path);
    folders.flat_map(|folder| names.map(|name| folder.join(name))).find(|file| file.is_file())
}

/// Chromium's sandbox does not start as root. A folder that we made tells who we are.
fn is_root(own: &tempfile::TempDir) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own.path().metadata().unwrap()) == 0
}

/// Serves the pages by their number, and the inspector for any other path. Gives the address.
fn serve(pages: Vec<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, pages) = (listener.local_addr().unwrap(), std::sync::Arc::new(pages));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let pages = pages.clone();
            // The browser opens connections on which it may never ask for anything.
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = String::from_iter(lines.take_while(|line| !line.is_empty()));
                let number = head.split([' ', '/']).nth(2).and_then(|it| it.parse::<usize>().ok());
                let body = number.map_or(INSPECTOR, |number| &pages[number]);
                _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{body}");
            });
        }
    });
    format!("http://{address}")
}
