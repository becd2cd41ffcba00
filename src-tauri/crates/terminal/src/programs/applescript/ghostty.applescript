on run argv
	set wanted to item 1 of argv
	if application id "com.mitchellh.ghostty" is not running then error "Ghostty is not running"
	tell application id "com.mitchellh.ghostty"
		repeat with aTerminal in (get terminals)
			try
				set itsDevice to tty of aTerminal
			on error
				error "selecting a tab takes a Ghostty newer than 1.3"
			end try
			if itsDevice is wanted then
				focus aTerminal
				activate
				return
			end if
		end repeat
	end tell
	error "no tab of Ghostty has its tty"
end run
