//! Every request here goes to a loopback server that the test starts.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::ops::ControlFlow;
use std::thread;

use learnable_core::Progress;
use rstest::rstest;

use super::*;

/// The test vector of FIPS 180.
const ABC: Check =
    Check::Sha256("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

/// The address of a server that answers one request, announcing `length` bytes.
fn serve(status: u16, length: usize, body: &[u8]) -> &'static str {
    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n\r\n");
    answer([head.as_bytes(), body].concat(), false)
}

/// A server that `lingers` keeps the connection open until the client gives up.
fn answer(response: Vec<u8>, lingers: bool) -> &'static str {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/file", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        let lines = BufReader::new(&socket).lines().map(Result::unwrap);
        let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        assert!(request.iter().any(|line| line.eq_ignore_ascii_case("accept-encoding: identity")));
        socket.write_all(&response)?;
        if lingers { socket.read(&mut [0]) } else { Ok(0) }
    });
    url.leak()
}

fn loopback_agent(patience: Duration) -> Agent {
    configuration(patience).https_only(false).proxy(None).build().into()
}

fn source(url: &'static str) -> Source {
    Source { path: "file", url, check: ABC, conversion: Conversion::None }
}

/// The outcome, and the content of every file in the folder afterwards.
fn fetch(
    url: &'static str,
    check: Check,
    conversion: Conversion,
    context: &Context,
) -> (Result<()>, Vec<Vec<u8>>) {
    let root = tempfile::tempdir().unwrap();
    let agent = loopback_agent(PATIENCE);
    let source = Source { path: "set/file", url, check, conversion };
    let outcome = DataFolder::new(root.path()).fetch(&agent, &source, context);
    let files = fs::read_dir(root.path().join("set")).into_iter().flatten();
    (outcome, files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect())
}

#[test]
fn a_file_with_the_right_hash_is_stored() {
    let (outcome, files) = fetch(serve(200, 3, b"abc"), ABC, Conversion::None, &Context::new());
    outcome.unwrap();
    assert_eq!(files, [b"abc"]);
}

#[rstest]
#[case::wrong_hash(200, 3, "abd", "but should be ba7816bf")]
#[case::cut_short(200, 10, "abc", "cannot download")]
#[case::not_found(404, 3, "abc", "404")]
fn a_bad_download_leaves_nothing(
    #[case] status: u16,
    #[case] length: usize,
    #[case] body: &str,
    #[case] expected: &str,
) {
    let url = serve(status, length, body.as_bytes());
    let (outcome, files) = fetch(url, ABC, Conversion::None, &Context::new());
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected) && message.contains(url), "{message}");
    assert!(files.is_empty());
}

#[test]
fn a_redirect_is_followed() {
    let target = serve(200, 3, b"abc");
    let moved = format!("HTTP/1.1 302 X\r\nLocation: {target}\r\nContent-Length: 0\r\n\r\n");
    let (outcome, files) =
        fetch(answer(moved.into(), false), ABC, Conversion::None, &Context::new());
    outcome.unwrap();
    assert_eq!(files, [b"abc"]);
}

#[test]
fn plain_http_is_refused() {
    let agent = configuration(PATIENCE).proxy(None).build().into();
    let error = receive(&agent, &source(serve(200, 3, b"abc")), &Context::new()).unwrap_err();
    assert!(error.to_string().contains("https only"), "{error}");
}

#[test]
fn a_server_that_falls_silent_is_given_up() {
    let url = answer(b"HTTP/1.1 200 X\r\nContent-Length: 3\r\n\r\na".into(), true);
    let agent = loopback_agent(Duration::from_millis(200));
    let error = receive(&agent, &source(url), &Context::new()).unwrap_err();
    assert!(error.to_string().contains("timeout"), "{error}");
}

#[test]
fn the_observer_can_stop_it() {
    let context = Context::new().observer(|_: Progress<'_>| ControlFlow::Break(()));
    let (outcome, files) = fetch(serve(200, 3, b"abc"), ABC, Conversion::None, &context);
    assert!(matches!(outcome, Err(Error::Core(learnable_core::Error::Stopped))));
    assert!(files.is_empty());
}

#[test]
fn a_file_that_is_there_is_kept() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("file"), "mine").unwrap();
    let source = source(serve(200, 3, b"abc"));
    let agent = loopback_agent(PATIENCE);
    DataFolder::new(root.path()).fetch(&agent, &source, &Context::new()).unwrap();
    assert_eq!(fs::read(root.path().join("file")).unwrap(), b"mine");
}

#[test]
fn downloads_are_converted_to_the_folders_form() {
    let (_, packed) = fetch(serve(200, 3, b"abc"), ABC, Conversion::Gzip, &Context::new());
    assert_eq!(io::read_to_string(flate2::read::GzDecoder::new(&packed[0][..])).unwrap(), "abc");

    let raw = b"T,2,8\nI,5,12\n";
    let check = Check::Sha256(format!("{:x}", Sha256::digest(raw)).leak());
    let conversion = Conversion::LabelLast("a,b,letter");
    let (_, moved) = fetch(serve(200, raw.len(), raw), check, conversion, &Context::new());
    assert_eq!(moved, [b"a,b,letter\n2,8,T\n5,12,I\n"]);
}

#[rstest]
#[case(256, 10, true)]
#[case(255, 10, false)]
#[case(256, 11, false)]
fn usps_is_checked_by_shape_and_class_counts(
    #[case] width: usize,
    #[case] rows: usize,
    #[case] accepted: bool,
) {
    let line = |row| format!("{}.0000 {}\n", row % 10, "-1.0000 ".repeat(width));
    let body: String = (0..rows).map(line).collect();
    let url = serve(200, body.len(), body.as_bytes());
    let (outcome, files) =
        fetch(url, Check::UspsCounts([1; 10]), Conversion::None, &Context::new());
    assert_eq!((outcome.is_ok(), files.len()), (accepted, accepted.into()));
}

/// Without a provider of ciphers, ureq would panic before it sends a byte.
#[test]
fn https_begins_with_a_tls_handshake() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/file", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let mut record_type = [0];
        listener.accept().unwrap().0.read_exact(&mut record_type).map(|()| record_type)
    });
    assert!(receive(&loopback_agent(PATIENCE), &source(url.leak()), &Context::new()).is_err());
    assert_eq!(server.join().unwrap().unwrap(), [22]);
}
