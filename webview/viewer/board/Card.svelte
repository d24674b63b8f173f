<script lang="ts">
  import type { HTMLAttributes } from 'svelte/elements';
  import type { PageRow } from '../../../src/engine/overview/page-data';
  import Icon from '../../ui/Icon.svelte';
  import { listField } from '../../../src/engine/record/resource';
  import Unticked from '../Unticked.svelte';
  import { shown } from '../words';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    row: PageRow;
    /** The keyboard is on it. */
    current: boolean;
    marked: boolean;
  }

  let { row, current, marked, ...attributes }: Props = $props();

  const PRIORITY_ICONS: Record<string, string> = {
    critical: 'flame',
    high: 'arrow-up',
    low: 'arrow-down',
  };
  const { resource, state } = $derived(row);
  const priority = $derived(String(resource.data.priority));
  const icon = $derived(PRIORITY_ICONS[priority]);
  const plan = $derived(shown(resource.data.plan, { kind: 'ref', of: 'plan' }));
  const labels = $derived(listField(resource, 'labels'));
  const note = $derived(
    state.why?.replace(`you approve ${plan}`, 'approved') ??
      (state.name === 'checking' ? state.name : ''),
  );
</script>

<div class="slot" {...attributes}>
  <div
    class={['card tile stack hoverable', state.lane, { current, marked }]}
    title={[resource.title, state.why, labels.join(', ')].filter(Boolean).join('\n')}
  >
    <p class={['title clamped', { alone: !note && !state.seat }]}>{resource.title}</p>
    <div class="muted">
      {#if note || state.seat}<p class="facts inline small-icons">
          {#if state.seat}<span class="seat">
              <Icon name={state.seat === 'you' ? 'account' : 'hubot'} />{state.seat}
            </span>{/if}
          <span class="note clamped">{note}</span>
        </p>{/if}
      <p class="facts inline small-icons">
        <span>#{resource.n}</span>
        {#if icon}<span class={priority} role="img" aria-label={priority} title={priority}>
            <Icon name={icon} />
          </span>{/if}
        <Unticked of={resource} />
        {#each labels as label, at (at)}<span class="label clipped">{label}</span>{/each}
        <span class="clipped plan">{plan}</span>
      </p>
    </div>
  </div>
</div>

<style>
  .slot {
    height: var(--row-height);
    user-select: none;
    padding: 3px 6px;
    cursor: pointer;
  }
  .card {
    gap: 0;
    align-content: space-between;
    height: 100%;
    padding: 6px 8px;
  }
  .card.marked {
    background: var(--vscode-list-inactiveSelectionBackground);
    border-color: var(--vscode-focusBorder);
  }
  .label {
    padding: 0 5px;
    border: 1px solid var(--line);
    border-radius: 8px;
    line-height: 13px;
  }
  .plan {
    flex-shrink: 100;
  }
  .current {
    outline: 1px solid var(--vscode-focusBorder);
  }
  .title {
    line-height: 17px;
  }
  .alone {
    --lines: 3;
  }
  .note {
    line-height: 14px;
    white-space: normal;
  }
  .facts {
    gap: 5px;
    overflow: hidden;
    font-size: 11px;
    white-space: nowrap;
  }
  .facts :global(span.codicon) {
    margin-right: 2px;
  }
  :is(.critical, .high) :global(.codicon) {
    color: var(--vscode-charts-red);
  }
  .seat :global(.codicon) {
    color: var(--tone);
  }
</style>
