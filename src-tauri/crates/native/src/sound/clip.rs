use std::io::Cursor;

use rodio::Source;

use crate::DesktopError;

/// Of a longer file, only this much is played.
pub const MAX_SECONDS: u32 = 10;

pub struct Clip {
    pub sample_rate: u32,
    pub channels: u16,
    /// From -1 to 1, with the channels in turn.
    pub samples: Vec<f32>,
}

impl Clip {
    pub fn decode(file: Vec<u8>) -> Result<Self, DesktopError> {
        let unplayable = || DesktopError::new("it is not WAV or MP3 audio that can be played");
        let decoder = rodio::Decoder::new(Cursor::new(file)).map_err(|_| unplayable())?;
        let (rate, channels) = (decoder.sample_rate().get(), decoder.channels().get());
        if rate > 192_000 || channels > 8 {
            return Err(unplayable());
        }
        let samples: Vec<_> =
            decoder.take((rate * MAX_SECONDS * u32::from(channels)) as usize).collect();
        if samples.is_empty() {
            Err(unplayable())
        } else {
            Ok(Self { sample_rate: rate, channels, samples })
        }
    }

    /// 16-bit PCM, which every player reads.
    pub fn to_wav(&self, volume: f32) -> Vec<u8> {
        let (size, frame) = (self.samples.len() as u32 * 2, self.channels * 2);
        let header: [&[u8]; 12] = [
            b"RIFF",
            &(36 + size).to_le_bytes(),
            b"WAVE",
            b"fmt \x10\0\0\0",
            &1_u16.to_le_bytes(),
            &self.channels.to_le_bytes(),
            &self.sample_rate.to_le_bytes(),
            &(self.sample_rate * u32::from(frame)).to_le_bytes(),
            &frame.to_le_bytes(),
            &16_u16.to_le_bytes(),
            b"data",
            &size.to_le_bytes(),
        ];
        let samples = self
            .samples
            .iter()
            .flat_map(|sample| ((sample * volume * f32::from(i16::MAX)) as i16).to_le_bytes());
        header.concat().into_iter().chain(samples).collect()
    }
}
