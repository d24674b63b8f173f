<script lang="ts">
  import type { HTMLAttributes } from 'svelte/elements';
  import type { Row } from '../../../src/engine/overview/page-data';
  import Icon from '../../ui/Icon.svelte';
  import { shown } from '../words';

  let { row, ...attributes }: { row: Row } & HTMLAttributes<HTMLDivElement> = $props();

  const PRIORITY_ICONS: Record<string, string> = {
    critical: 'flame',
    high: 'arrow-up',
    low: 'arrow-down',
  };
  const { resource, standing } = $derived(row);
  const priority = $derived(String(resource.data.priority));
  const icon = $derived(PRIORITY_ICONS[priority]);
  const plan = $derived(shown(resource.data.plan, { kind: 'ref', of: 'plan' }));
  const note = $derived(
    standing.why?.replace(/^(?:belongs to [^,]+, which )?(?:is )?/, '') ??
      (standing.state === 'needs review' ? standing.state : plan),
  );
</script>

<div class="slot" {...attributes}>
  <div
    class="card {standing.lane}"
    title={[resource.title, standing.why].filter(Boolean).join('\n')}
  >
    <p class="title">{resource.title}</p>
    <p class="facts muted">
      <span>#{resource.n}</span>
      {#if icon}<span class={priority}><Icon name={icon} />{priority}</span>{/if}
      {#if standing.seat}<span class="seat">
          <Icon name={standing.seat === 'you' ? 'account' : 'hubot'} />{standing.seat}
        </span>{/if}
      <span class="clipped">{note}</span>
    </p>
  </div>
</div>

<style>
  .slot {
    height: var(--row-height);
    padding: 3px 6px;
    cursor: pointer;
  }
  .card {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: space-between;
    height: 100%;
    padding: 6px 9px;
    border: 1px solid var(--line);
    border-left: 3px solid var(--tone);
    border-radius: 4px;
    background: var(--vscode-editor-background);
  }
  .card:hover {
    background: var(--vscode-list-hoverBackground);
  }
  [aria-selected='true'] .card {
    outline: 1px solid var(--vscode-focusBorder);
  }
  .title {
    display: -webkit-box;
    overflow: hidden;
    line-height: 17px;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .facts {
    display: flex;
    gap: 7px;
    overflow: hidden;
    font-size: 11px;
    white-space: nowrap;
  }
  .facts :global(span.codicon) {
    margin-right: 2px;
    font-size: 12px;
    vertical-align: -2px;
  }
  :is(.critical, .high) :global(.codicon) {
    color: var(--vscode-charts-red);
  }
  .seat :global(.codicon) {
    color: var(--tone);
  }
</style>
