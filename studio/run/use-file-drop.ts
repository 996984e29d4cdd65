import { useEffect, useEffectEvent, useState } from "react";

/**
 * Takes files dropped anywhere in the window, since the browser would open one that missed a smaller target.
 * Gives whether files are being held over it.
 */
export function useFileDrop(onFiles: (files: FileList) => void): boolean {
  const [held, setHeld] = useState(false);
  const take = useEffectEvent(onFiles);
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      const follow = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        // A file field takes its own.
        if ((event.target as HTMLInputElement).type === "file") return setHeld(false);
        event.preventDefault();
        // Leaving one element for another isn't leaving the window.
        setHeld(type === "dragover" || (type === "dragleave" && event.relatedTarget !== null));
        if (type === "drop") take(event.dataTransfer.files);
      };
      window.addEventListener(type, follow, { signal: stop.signal });
    }
    return () => stop.abort();
  }, []);
  return held;
}
