//! Generates the UI's types, and fails when the committed ones are stale.

use std::fs;

use ts_rs::TS;

use crate::agent::*;
use crate::api::*;
use crate::channel::*;
use crate::config::{AccountSettings, CustomType, QuietHoursSettings, Settings};
use crate::decision::*;
use crate::link::*;
use crate::location::{Jump, JumpReach};
use crate::outbox::*;
use crate::question::*;
use crate::quota::{
    AccountStatus, Pace, PaceBand, Provider, Quota, QuotaAccount, QuotaLevel, QuotaWindow,
};
use crate::usage::{Grouping, ScanProgress, TokenRates, UsageReport, UsageRow, UsageTotals};
use crate::*;

macro_rules! declarations {
    ($($type:ty),+) => {{
        let config = ts_rs::Config::new().with_large_int("number");
        [$(format!("export {}\n", <$type>::decl(&config))),+].join("\n")
    }};
}

#[test]
fn the_committed_types_are_current() {
    let types = declarations!(
        Timestamp,
        NotificationId,
        NotificationType,
        Priority,
        Status,
        Source,
        Scope,
        AgentId,
        AgentState,
        AgentRow,
        QuestionId,
        QuestionKind,
        QuestionStatus,
        Choice,
        DetailFormat,
        Detail,
        Response,
        Question,
        Notification,
        JumpReach,
        Jump,
        AgentList,
        AgentView,
        BindingKind,
        Liveness,
        RuntimeKind,
        ItemCounts,
        follow::ValueType,
        follow::FieldSchema,
        follow::Template,
        follow::SourceStatus,
        follow::Visibility,
        follow::Audience,
        follow::Access,
        follow::Stream,
        follow::CleanupMode,
        follow::CleanupPolicy,
        follow::StartPolicy,
        follow::Subscription,
        timer::TimerMode,
        timer::TimerStatus,
        timer::Timer,
        LinkName,
        LinkKind,
        LinkState,
        Link,
        FarEnd,
        LinkView,
        OutOfReachMachine,
        JumpRequest,
        Outcome,
        Decision,
        Explanation,
        PauseReason,
        Pause,
        PauseRequest,
        Summary,
        TypeStyle,
        Overview,
        HistoryNames,
        OldHistoryCount,
        Health,
        Verdict,
        Check,
        AgentConnection,
        FileChange,
        AgentConnectionPlan,
        ChannelId,
        ChannelTraits,
        Channel,
        RouteId,
        Route,
        ChannelView,
        InputType,
        FieldRequirement,
        FormField,
        ChannelKind,
        Pairing,
        DeliveryId,
        DeliveryState,
        DeliveryErrorCode,
        Attempt,
        FailureStreak,
        Delivery,
        TestResult,
        QuietHoursSettings,
        CustomType,
        Settings,
        AccountSettings,
        Provider,
        AccountStatus,
        QuotaLevel,
        PaceBand,
        Pace,
        QuotaWindow,
        QuotaAccount,
        Quota,
        TokenRates,
        Grouping,
        UsageTotals,
        UsageRow,
        UsageReport,
        ScanProgress,
        ErrorCode,
        ErrorBody
    );
    let generated = format!("// Generated from the model crate: UPDATE=1 scripts/test\n\n{types}");
    let path = "../../../ui/src/api/types.ts";
    if std::env::var_os("UPDATE").is_some() {
        fs::write(path, &generated).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), generated, "run again with UPDATE=1");
}
