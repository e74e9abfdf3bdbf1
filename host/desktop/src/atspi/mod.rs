//! Accessibility trees and element actions over AT-SPI.
