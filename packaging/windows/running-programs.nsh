; Gets the running programs in $INSTDIR out of the way of an upgrade or an uninstallation.

!define PROCESS_ACCESS 0x101001 ; SYNCHRONIZE, PROCESS_QUERY_LIMITED_INFORMATION and PROCESS_TERMINATE
!define QUIT_TIMEOUT_MS 15000
!define REPLACED_FOLDER "$INSTDIR\agentnotify-replaced"

Var WasTrayAppRunning

; Tells the tray app that the session is ending, so that it withdraws its toasts and its icon and
; exits. If it does not, it is killed, which loses nothing that it has acknowledged.
;
; $0 result    $1 a window    $2 its pid    $3 its process    $4 the program's path
!macro QuitTrayApp
  StrCpy $1 0
  ${Do}
    ; Each Tauri app has one hidden window of this class.
    FindWindow $1 "Tao Thread Event Target" "" 0 $1
    ${IfThen} $1 P= 0 ${|} ${Break} ${|}
    System::Call 'user32::GetWindowThreadProcessId(p r1, *i .r2)'
    System::Call 'kernel32::OpenProcess(i ${PROCESS_ACCESS}, i 0, i r2) p .r3'
    System::Call 'kernel32::QueryFullProcessImageNameW(p r3, i 0, w .r4, *i ${NSIS_MAX_STRLEN})'
    ${If} $4 == "$INSTDIR\${TRAY_APP}"
      DetailPrint "Quitting ${NAME}"
      StrCpy $WasTrayAppRunning 1
      SendMessage $1 ${WM_ENDSESSION} 1 0 /TIMEOUT=${QUIT_TIMEOUT_MS}
      System::Call 'kernel32::WaitForSingleObject(p r3, i ${QUIT_TIMEOUT_MS}) i .r0'
      ${If} $0 <> 0
        System::Call 'kernel32::TerminateProcess(p r3, i 1) i .r0'
        System::Call 'kernel32::WaitForSingleObject(p r3, i ${QUIT_TIMEOUT_MS}) i .r0'
      ${EndIf}
      ; The search cannot go on from a window that has closed.
      ${IfThen} $0 = 0 ${|} StrCpy $1 0 ${|}
    ${EndIf}
    System::Call 'kernel32::CloseHandle(p r3)'
  ${Loop}
!macroend

; Makes a program's file safe to overwrite while a hook, an MCP server or the service runs it.
; Windows lets such a file be moved, so it is moved aside and copied back. The copy keeps the
; program usable if the installer then fails.
!macro FreeProgram name
  ${If} ${FileExists} "$INSTDIR\${name}"
    CreateDirectory "${REPLACED_FOLDER}"
    GetTempFileName $0 "${REPLACED_FOLDER}"
    Delete $0
    Rename "$INSTDIR\${name}" $0
    System::Call 'kernel32::CopyFileW(w r0, w "$INSTDIR\${name}", i 1)'
  ${EndIf}
!macroend

!macro FreePrograms
  !insertmacro FreeProgram agentnotify.exe
  !insertmacro FreeProgram agentnotifyd.exe
  ; A file that is still running cannot be deleted, and stays until the installer's next run.
  RMDir /r "${REPLACED_FOLDER}"
  ; Version 0.1.0 moved them here. A folder of this name may also hold the user's own files.
  Delete "$INSTDIR\replaced\ns*.tmp"
  RMDir "$INSTDIR\replaced"
!macroend
