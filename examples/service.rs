//! A small web service and its clients, on loopback, with latency by endpoint.
//!
//! ```sh
//! VPROF_EVERY=1s VPROF_OUT=live/ cargo run --release --example service
//! vprof watch live/    # in another terminal
//! ```
//!
//! For five seconds of every twenty the cache is cold, which the figures since the start soon hide.
//! The service also serves `/metrics` for Prometheus, and its saved profile as `/profile`. With a
//! number as its argument, the clients stop after so many requests. It runs until it is killed.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use vprof::{Format, nkprof, nvprof};

const WORKERS: usize = 4;
const CLIENTS: usize = 4;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

fn main() -> io::Result<()> {
    let limit = env::args().nth(1).map(|text| text.parse().map_err(io::Error::other));
    let (limit, sent) = (limit.transpose()?.unwrap_or(u64::MAX), AtomicU64::new(0));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    println!("listening on {address}");

    let serve_all = || listener.incoming().for_each(|stream| warn(stream.and_then(serve)));
    let send_all = || {
        while sent.fetch_add(1, Ordering::Relaxed) < limit {
            warn(send_request(address));
        }
    };
    thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(serve_all);
        }
        thread::scope(|scope| (0..CLIENTS).for_each(|_| _ = scope.spawn(send_all)));
        println!("the clients are done");
    });
    Ok(())
}

fn warn(outcome: io::Result<()>) {
    outcome.unwrap_or_else(|error| eprintln!("service: {error}"));
}

fn serve(mut stream: TcpStream) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
    let (status, body) = match target {
        "/metrics" => (200, vprof::snapshot().render(Format::Prometheus)),
        "/profile" => (200, vprof::snapshot().render(Format::Json)),
        _ => answer(target),
    };
    let headers =
        format!("Content-Type: text/plain; version=0.0.4\r\nContent-Length: {}", body.len());
    stream.write_all(format!("HTTP/1.0 {status} \r\n{headers}\r\n\r\n{body}").as_bytes())
}

fn answer(target: &str) -> (u16, String) {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    // The key is one of a few endpoints, and never whatever a client sent.
    let endpoint = ["/item", "/search", "/health"].into_iter().find(|&known| known == path);
    let _latency = vprof::timer!("latency", endpoint.unwrap_or("unknown"));
    let number = query.parse().unwrap_or(0);
    let (status, body) = match endpoint {
        Some("/item") => (200, item(number)),
        Some("/search") => (200, search(number)),
        Some(_) => (200, "ok\n".to_owned()),
        None => (404, "no such page\n".to_owned()),
    };
    nkprof!("status", status);
    nvprof!("response bytes", body.len());
    (status, body)
}

#[vprof::time]
fn item(id: u16) -> String {
    let is_cold = STARTED.elapsed().as_secs() % 20 >= 15;
    if !nvprof!("cache hit", id % 100 < if is_cold { 30 } else { 95 }) {
        query_database(1);
    }
    line(id)
}

#[vprof::time]
fn search(term: u16) -> String {
    let matches = nvprof!("matches", (term % 16).pow(2));
    query_database(matches);
    (0..matches).map(line).collect()
}

#[vprof::time]
fn query_database(rows: u16) {
    thread::sleep(Duration::from_micros(3000 + 40 * u64::from(rows)));
}

#[vprof::calls]
fn line(id: u16) -> String {
    format!("item {id}: {}\n", "*".repeat(usize::from(id % 50)))
}

fn send_request(address: SocketAddr) -> io::Result<()> {
    let path = match fastrand::u8(..100) {
        ..70 => "/item",
        70..90 => "/search",
        90..98 => "/health",
        _ => "/favicon.ico",
    };
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(format!("GET {path}?{} HTTP/1.0\r\n\r\n", fastrand::u16(..)).as_bytes())?;
    io::copy(&mut stream, &mut io::sink())?;
    thread::sleep(Duration::from_millis(5));
    Ok(())
}
