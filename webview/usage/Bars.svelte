<!-- @component Who used what. Bars are by cost, or by tokens where nothing has a price. -->
<script lang="ts">
  import { spent, tokensUsed } from '../../src/engine/built-in/wording';
  import type { Spending } from '../../src/engine/spending/usage';
  import { post } from '../ui/editor';

  type Row = Spending & { title: string; session?: string | null };

  let { title, rows }: { title: string; rows: readonly Row[] } = $props();
  const isPriced = $derived(rows.some(({ cost }) => cost));
  const size = ({ cost, input, output }: Row): number => (isPriced ? (cost ?? 0) : input + output);
  const most = $derived(Math.max(...rows.map(size)) || 1);
</script>

<section>
  <h2 class="caption">{title}</h2>
  <ul>
    {#each rows as row, at (at)}
      <li>
        {#if row.session}
          <button class="clipped" onclick={() => post({ session: row.session })}>
            {row.title}
          </button>
        {:else}
          <span class="clipped">{row.title}</span>
        {/if}
        <span class="muted">{tokensUsed(row.input + row.output, row)} tokens · {spent(row)}</span>
        <svg aria-hidden="true"><rect width="{(100 * size(row)) / most}%" height="100%" /></svg>
      </li>
    {/each}
  </ul>
</section>

<style>
  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 2px 12px;
    margin-top: 8px;
  }
  button:hover {
    color: var(--vscode-textLink-foreground);
  }
  svg {
    grid-column: span 2;
    width: 100%;
    height: 5px;
    background: var(--raised);
    fill: var(--vscode-charts-blue);
  }
</style>
