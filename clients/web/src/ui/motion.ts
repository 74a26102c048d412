// The visitor's wish about motion, for animations that CSS does not drive.

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
