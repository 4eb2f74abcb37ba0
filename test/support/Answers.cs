using System;
using System.Collections.Generic;
using System.Linq;
using Clipwright;

static class Answers
{
    static void Main()
    {
        var lines = new List<string>();
        foreach (string id in Characters.Ids)
            foreach (StateData state in Characters.Find(id).States.OrderBy(item => item.Name, StringComparer.Ordinal))
                foreach (int length in new[] { 0, 7, 45 })
                    for (int frame = 1; frame <= 70; frame++)
                        lines.Add(Line(id, state, length, frame, length == 7));
        Console.WriteLine(string.Join("\n", lines));
    }

    static string Line(string id, StateData state, int length, int frame, bool airborne)
    {
        var events = new List<EventData>();
        state.EventsAt(frame, events, length, airborne);
        WindowData window = state.WindowAt(frame);
        ClipData clip = state.Clip(airborne);
        bool hasConditional = state.Windows.Any(item => item.Flags.Contains("conditional"));
        return string.Join("|", new object[] {
            id, state.Name, length, frame,
            window == null ? "" : window.Name,
            state.HasFlag(frame, "invulnerable").ToString().ToLowerInvariant(),
            state.IsActionable(frame, hasConditional ? 0 : length).ToString().ToLowerInvariant(),
            clip == null ? "" : clip.Name,
            (long)Math.Floor(state.ClipFrameAt(frame, length, airborne) * 1e6),
            string.Join(",", events.Select(item => item.Name + ":" + item.Argument)),
        });
    }
}
