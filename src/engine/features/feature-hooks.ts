import type { FeatureHooks, SeatView } from '../agents/feature-hooks';
import type { Bus } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Feature } from './feature';

/** Puts the features behind the one interface that drivers know. One that throws is passed over. */
export class CombinedFeatureHooks implements FeatureHooks {
  constructor(
    private readonly features: readonly Feature[],
    private readonly bus: Bus,
  ) {}

  readonly pendingPrompt: FeatureHooks['pendingPrompt'] = (seat) =>
    this.ask(seat, ({ pendingPrompt }) => pendingPrompt?.(seat))[0] ?? null;

  readonly briefing: FeatureHooks['briefing'] = (seat) => {
    const parts = this.ask(seat, ({ briefs }) => briefs?.(seat)).flat();
    return this.ask(seat, ({ layout }) => layout?.(seat, parts))[0] ?? '';
  };

  readonly gate: FeatureHooks['gate'] = (seat) => {
    const [terms] = this.ask(seat, ({ gates }) => gates?.(seat));
    return (
      terms ?? {
        mode: 'off',
        workspace: seat.controller.environment.root,
        openWork: '',
        refusal: '',
      }
    );
  };

  readonly triggered: FeatureHooks['triggered'] = (seat) =>
    this.ask(seat, (feature) => {
      const { name, triggered } = feature;
      if (!triggered) return null;
      const trigger = seat.controller.environment.settings.triggers[name] ?? triggered.trigger;
      return { name, trigger, say: () => this.attempt(feature, () => triggered.say(seat)) };
    });

  readonly isProgress: FeatureHooks['isProgress'] = ({ type, action }) =>
    this.features.some(({ progress }) => progress?.includes(`${type}.${action}`));

  readonly observe: FeatureHooks['observe'] = (seat, event) =>
    this.tell(seat.controller, ({ observes }) => observes?.(seat, event));

  committed(controller: Controller): Promise<void> {
    return this.tell(controller, ({ onCommit }) => onCommit?.(controller));
  }

  private ask<T>(seat: SeatView, question: (feature: Feature) => T | null | undefined): T[] {
    return this.switchedOn(seat.controller)
      .map((feature) => this.attempt(feature, () => question(feature)))
      .filter((answer) => answer !== null);
  }

  private attempt<T>(feature: Feature, work: () => T | undefined): T | null {
    try {
      return work() ?? null;
    } catch (error) {
      this.bus.failed(feature.name, error);
      return null;
    }
  }

  private async tell(controller: Controller, news: (feature: Feature) => unknown): Promise<void> {
    for (const feature of this.switchedOn(controller)) {
      try {
        await news(feature);
      } catch (error) {
        this.bus.failed(feature.name, error);
      }
    }
  }

  private switchedOn({ environment }: Controller): Feature[] {
    return this.features.filter(({ name }) => environment.isOn(name));
  }
}
