//! Reads a `text/event-stream`.

use std::io::{self, BufRead};
use std::time::Duration;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Event {
    pub name: String,
    pub data: String,
}

impl Event {
    pub fn is_message(&self) -> bool {
        self.name.is_empty() || self.name == "message"
    }
}

pub struct Events<R> {
    reader: R,
    /// The last line ended in a carriage return, so a line feed that follows belongs to it.
    after_return: bool,
    /// Where to resume the stream, and how long to wait first.
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl<R: BufRead> Events<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, after_return: false, last_id: None, retry: None }
    }

    /// The next event that has data, or `None` at the end of the stream.
    pub fn read(&mut self) -> io::Result<Option<Event>> {
        let mut event = Event::default();
        while let Some(line) = self.line()? {
            let (field, value) = line.split_once(':').unwrap_or((&line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field.trim_start_matches(crate::base::encoding::BOM) {
                _ if line.is_empty() && event.data.trim().is_empty() => event = Event::default(),
                _ if line.is_empty() => {
                    event.data.pop();
                    return Ok(Some(event));
                }
                "event" => value.clone_into(&mut event.name),
                "data" => event.data.extend([value, "\n"]),
                "id" => self.last_id = Some(value.to_owned()).filter(|id| !id.is_empty()),
                "retry" => self.retry = value.parse().map(Duration::from_millis).ok().or(self.retry),
                _ => {}
            }
        }
        Ok(None)
    }

    fn line(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        for byte in io::Read::bytes(&mut self.reader) {
            let byte = byte?;
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' => return Ok(Some(String::from_utf8_lossy(&line).into_owned())),
                _ => line.push(byte),
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stream_reads_the_same_however_it_is_cut_into_packets() {
        const PIECES: &[&[u8]] =
            &[b"data", b"event", b"id", b"retry", b":", b" ", b"\r", b"\n", b"\n\n", b"9", b"\xc3", b"\xa9"];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut total = 0;
        for _ in 0..2000 {
            let stream: Vec<u8> = (0..60).flat_map(|_| *rng.choice(PIECES).unwrap()).copied().collect();
            let [whole, cut] = [stream.len(), rng.usize(1..4)].map(|size| {
                let mut events = Events::new(io::BufReader::with_capacity(size, &stream[..]));
                std::iter::from_fn(|| events.read().unwrap()).collect::<Vec<_>>()
            });
            assert_eq!(whole, cut);
            assert!(whole.iter().all(|event| !event.data.trim().is_empty() && !event.data.contains('\r')));
            total += whole.len();
        }
        assert!(total > 100);
    }

    #[test]
    fn reads_every_line_end_and_skips_what_carries_nothing() {
        let stream =
            "\u{feff}id: 7\r\nretry: 20\r\ndata:\r\n\r\n: alive\n\nevent: endpoint\rdata: a\rdata:b\r\rdata: cut";
        let mut events = Events::new(stream.as_bytes());
        assert_eq!(events.read().unwrap(), Some(Event { name: "endpoint".into(), data: "a\nb".into() }));
        assert_eq!(events.read().unwrap(), None);
        assert_eq!((events.last_id.as_deref(), events.retry), (Some("7"), Some(Duration::from_millis(20))));
    }
}
