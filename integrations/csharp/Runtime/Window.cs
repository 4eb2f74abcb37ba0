#nullable enable
using System;
using System.Collections.Generic;

namespace Clipwright.Runtime
{
    /// <summary>A stretch of a state's frames, such as an attack's startup. Frames count from 1.</summary>
    public sealed class Window
    {
        readonly string[] flags;

        internal Window(Json json)
        {
            Name = json["name"].Text ?? "";
            First = json["first"].Whole ?? 1;
            Last = json["last"].Whole ?? First;
            ClipFirst = json["clipFirst"].Whole ?? First;
            ClipLast = json["clipLast"].Whole ?? Last;
            Data = json["data"];
            flags = json["flags"].Texts;
        }

        public string Name { get; }

        public int First { get; }

        public int Last { get; }

        public IReadOnlyList<string> Flags => flags;

        /// <summary>The game's own data.</summary>
        public Json Data { get; }

        internal int ClipFirst { get; }

        internal int ClipLast { get; }

        internal bool HasFlag(string flag) => Array.IndexOf(flags, flag) >= 0;
    }
}
