import type { Config } from '../../config/config';

export type BreakerState = 'closed' | 'open' | 'half-open';
type Limits = Config['router']['breaker'];

/** Stops asking a provider that keeps failing. When it is half-open, one failure opens it again. */
export class CircuitBreaker {
  failures = 0;
  private openUntil: number | null = null;

  constructor(private readonly now: () => number) {}

  get state(): BreakerState {
    if (this.openUntil === null) return 'closed';
    return this.secondsLeft > 0 ? 'open' : 'half-open';
  }

  get secondsLeft(): number {
    return Math.max(0, Math.ceil(((this.openUntil ?? 0) - this.now()) / 1000));
  }

  succeed(): void {
    this.failures = 0;
    this.openUntil = null;
  }

  fail({ failures, open_seconds }: Limits): void {
    this.failures += 1;
    if (this.failures >= failures) this.openUntil = this.now() + open_seconds * 1000;
  }
}
