//! Means, deviations and 95% intervals. With too little data each is `None`.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

const Z: f64 = 1.959_964;

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    mean(&sorted[values.len().checked_sub(1)? / 2..=values.len() / 2])
}

/// Of a sample.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values).filter(|_| values.len() > 1)?;
    Some((values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt())
}

/// Wilson's interval for a share of this many independent trials.
pub fn wilson(share: f64, trials: usize) -> Option<Interval> {
    let n = (trials > 0).then_some(trials as f64)?;
    let (centre, scale) = (share + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
    let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
    Some(Interval { low: ((centre - half) / scale).max(0.0), high: ((centre + half) / scale).min(1.0) })
}

/// Student's interval for the mean of differences between shares, one for each cluster. Differences that are all
/// the same give none, since an interval of no width would claim certainty.
pub fn paired(differences: &[f64]) -> Option<Interval> {
    let (centre, spread) = (mean(differences)?, deviation(differences).filter(|spread| *spread > 1e-9)?);
    let half = student(differences.len() - 1) * spread / (differences.len() as f64).sqrt();
    Some(Interval { low: (centre - half).max(-1.0), high: (centre + half).min(1.0) })
}

/// The 97.5% point of Student's t: from tables, and past them by Fisher's expansion.
fn student(freedom: usize) -> f64 {
    const TABLE: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
    let n = freedom as f64;
    let expansion = Z + (Z.powi(3) + Z) / (4.0 * n) + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * n * n);
    TABLE.get(freedom - 1).copied().unwrap_or(expansion)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_published_values() {
        // Newcombe (1998), Statistics in Medicine 17, table II: 81 of 263, and 0 of 20.
        for (share, trials, low, high) in [(81.0 / 263.0, 263, 0.2553, 0.3662), (0.0, 20, 0.0, 0.1611)] {
            let interval = wilson(share, trials).unwrap();
            assert!((interval.low - low).abs() < 1e-4 && (interval.high - high).abs() < 1e-4, "{interval:?}");
        }
        assert!((student(21) - 2.080).abs() < 1e-3 && (student(120) - 1.980).abs() < 1e-3);
        assert_eq!((wilson(0.0, 0), paired(&[0.5, 0.5]), deviation(&[1.0])), (None, None, None));
    }
}
