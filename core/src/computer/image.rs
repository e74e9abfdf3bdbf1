//! The size at which a provider takes an image without resizing it.

const TILE: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLimits {
    pub max_side: u32,
    /// Of 28 pixels square, counting those that are only partly filled.
    pub max_tiles: u32,
}

impl Default for ImageLimits {
    fn default() -> Self {
        Self { max_side: 1568, max_tiles: 1568 }
    }
}

impl ImageLimits {
    /// The largest size of the same shape that is within the limits. It never enlarges.
    pub fn fit(self, width: u32, height: u32) -> (u32, u32) {
        let longest = width.max(height).max(1);
        let scaled = |side: u32, to: u32| {
            let (side, to, longest) = (u64::from(side), u64::from(to), u64::from(longest));
            ((side * to + longest / 2) / longest).max(1) as u32
        };
        let tiles = |side: u32| u64::from(side.div_ceil(TILE));
        (1..=longest.min(self.max_side))
            .rev()
            .map(|to| (scaled(width, to), scaled(height, to)))
            .find(|&(width, height)| tiles(width) * tiles(height) <= self.max_tiles.into())
            .unwrap_or((1, 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_that_the_provider_would_choose() {
        let fit = |width, height| ImageLimits::default().fit(width, height);
        assert_eq!(fit(1920, 1080), (1456, 819));
        assert_eq!(fit(3840, 2160), (1456, 819));
        assert_eq!(fit(1366, 768), (1366, 768));
        assert_eq!(fit(1280, 1024), (1225, 980));
        assert_eq!(fit(2, 9000), (1, 1568));
    }
}
