<!-- @component A column for each day, those with no use included. -->
<script lang="ts">
  import type { Metrics } from '../../src/engine/built-in/metrics';
  import type { Spending } from '../../src/engine/spending/usage';

  interface Props {
    title: string;
    metrics: Metrics;
    measure: (day: Spending) => number;
    format: (value: number) => string;
  }

  const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

  let { title, metrics, measure, format }: Props = $props();
  const columns = $derived.by(() => {
    const first = new Date(metrics.since);
    return Array.from({ length: metrics.days }, (_, at) => {
      const date = new Date(first.getFullYear(), first.getMonth(), first.getDate() + at);
      const row = metrics.byDay.find(({ day }) => day === date.toLocaleDateString('sv'));
      return { name: DAY.format(date), value: row ? measure(row) : 0 };
    });
  });
  const most = $derived(Math.max(...columns.map(({ value }) => value)));
</script>

<section>
  <h2 class="caption">{title}</h2>
  <small class="muted">{format(most)}</small>
  <svg
    viewBox="0 0 {columns.length} 100"
    preserveAspectRatio="none"
    role="img"
    aria-label="{title}, at most {format(most)}"
  >
    {#each columns as { name, value }, at (at)}
      {const height = $derived(value > 0 ? Math.max((100 * value) / most, 1) : 0)}
      <rect x={at + 0.12} y={100 - height} width="0.76" {height}>
        <title>{name}: {format(value)}</title>
      </rect>
    {/each}
  </svg>
  <p class="muted"><small>{columns[0]?.name}</small><small>{columns.at(-1)?.name}</small></p>
</section>

<style>
  svg {
    display: block;
    width: 100%;
    height: 130px;
    border-top: 1px dashed var(--line);
    border-bottom: 1px solid var(--line);
  }
  rect {
    fill: var(--vscode-charts-blue);
  }
  rect:hover {
    fill: var(--vscode-foreground);
  }
  p {
    display: flex;
    justify-content: space-between;
  }
</style>
