//! The `computer` tool: its arguments, grounding, trees and results.
