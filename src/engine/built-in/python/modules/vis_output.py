"""What a block prints, within its cap."""

import io
import types

import vis_host


class Output(io.TextIOBase):
    """Sends the start at once, so that it outlives a kill, and keeps the end for the finish."""

    encoding = "utf-8"

    def start(self, cap: int) -> None:
        self._tail_size = cap // 4
        self._room = cap - self._tail_size
        self._tail = ""
        self._beyond = 0

    @property
    def buffer(self) -> object:
        return types.SimpleNamespace(write=lambda data: self.write(data.decode(errors="replace")), flush=self.flush)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        pass

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        head = text[: self._room]
        if head:
            self._room -= len(head)
            vis_host.send(type="print", text=head)
        if len(text) > len(head):
            self._beyond += len(text) - len(head)
            self._tail += text[max(len(head), len(text) - self._tail_size) :]
            if len(self._tail) > 2 * self._tail_size:
                self._tail = self._end()
        return len(text)

    def finish(self) -> None:
        left_out = self._beyond - len(self._end())
        gap = f"\n[{left_out:,} characters left out: print less]\n" if left_out else ""
        if self._beyond:
            vis_host.send(type="print", text=gap + self._end())

    def _end(self) -> str:
        return self._tail[max(0, len(self._tail) - self._tail_size) :]
